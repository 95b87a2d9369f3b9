import type { Problem } from '../refusal.ts';
import type { NotifyOn, Workflow } from '../workflow/workflow.ts';
import type { Look, Seen } from './look.ts';
import type { ExecutorName } from './orders.ts';

export interface Request {
  /** Random. A repeat of a request that was accepted gets the same reply and changes nothing. */
  id: string;
  who: string;
  reason?: string;
  command: Command;
  /** Reply with what would happen, and write nothing. */
  dryRun?: true;
  /** What the site answered to the `look` replies that this request has had so far. */
  seen?: Seen;
}

export type Command = Start | Resume | Reload | Control;

export interface Start {
  kind: 'start';
  uid: string;
  site: string;
  definition: Definition;
  options: RunOptions;
  /** The default is now. */
  scheduledUs?: number;
  /** Leave the sheets to the agent, whenever it is there, and never reply `look`. */
  unattended?: true;
  /** What set it off. `content` tells a repeat of that event from another event that asks for the same id. */
  trigger?: { description: string; content: string };
  /** Base64 by path within the workdir. */
  files?: Record<string, string>;
}

export interface Resume {
  kind: 'resume';
  definition: Definition;
  options: RunOptions;
  /** Refuse if a done node would run again. */
  strict?: true;
  /** Drop all results. */
  fresh?: true;
  /** Selectors of nodes to run again, or to count as done. */
  rerun?: string[];
  complete?: string[];
}

export interface Reload {
  kind: 'reload';
  definition: Definition;
}

/** `nodes` are selectors: ids, tasks or globs. `hold` and `release` with none act on the whole run. */
export type Control =
  /** With `drain`, running tries are left to end. */
  | { kind: 'cancel'; drain?: true }
  | { kind: 'hold' | 'release' | 'kill' | 'complete'; nodes: string[] }
  | { kind: 'rerun'; nodes: string[]; downstream?: true }
  | { kind: 'signal'; node: string; name: string; value?: string };

export interface Definition {
  workflow: Workflow;
  digest: string;
  /** Every parameter, checked, with defaults filled in. */
  params: Record<string, string>;
  /** The ones that the user gave, which a resume keeps. */
  given: Record<string, string>;
  /** The file that a resume or reload reads again, and a digest of all the text that it was compiled from. */
  source?: { file: string; fingerprint: string };
  /** As in `Plan`. */
  base?: string;
  folder?: string;
}

export interface RunOptions {
  keepGoing?: true;
  executor?: ExecutorName;
  /** An embedded run's `-j` and site file. */
  cores?: number;
  config?: string;
}

export type Reply =
  | { kind: 'accepted'; message: string }
  | { kind: 'refused'; code: RefusalCode; problems: Problem[] }
  /** Ask the site, then send the request again with what was seen. `uid` is the run's, whose tries may have written the sheets. */
  | { kind: 'look'; site: string; look: Look; uid?: string }
  | { kind: 'preview'; steps: PreviewStep[] };

/** `repeat` is a trigger's event that has already started its run. `changed` is a live run whose plan would change. */
export type RefusalCode = 'invalid' | 'unknown' | 'exists' | 'repeat' | 'ended' | 'changed';

export interface PreviewStep {
  node: string;
  /** `scatter` stands for nodes that are known only once a task has produced their table. */
  action: 'run' | 'rerun' | 'reuse' | 'off' | 'scatter';
  reason?: string;
}

export interface Notice {
  on: NotifyOn;
  run: string;
  site: string;
  attempt: number;
  node?: string;
  /** Whether the workflow's `notify` asks for it. */
  wanted: boolean;
  subject: string;
  text: string;
}
