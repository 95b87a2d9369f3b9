import type { Definition, RunOptions, Start } from '../protocol/commands.ts';
import type { FileStamp, FileSum, Look } from '../protocol/look.ts';
import type { Answer, Heard, Launch, RunRef } from '../protocol/orders.ts';
import type { Failure, Usage } from '../protocol/reports.ts';
import type { Sheet } from '../workflow/graph.ts';
import type { Need, NotifyOn, Task } from '../workflow/workflow.ts';

/** Stored runs of every released format must stay readable. */
export const FORMAT = 1;

/** The events of one decision, appended atomically. All belong to the attempt that `summary` names. */
export interface Commit {
  format: number;
  /** From 1, without gaps. */
  sequence: number;
  /** The first event's time. Each later one is a microsecond on. */
  atUs: number;
  events: RunEvent[];
  /** The run after this commit, so that the last commit alone answers `ls` and sweep. */
  summary: Summary;
  /** The request that it carried out, and what was replied. */
  request?: { id: string; message: string };
}

export type RunStatus = 'running' | 'stopping' | 'finished' | 'failed' | 'stopped';

export type NodeStatus =
  'pending' | 'ready' | 'submitted' | 'running' | 'done' | 'failed' | 'skipped' | 'stopping' | 'stopped';

export interface Summary {
  run: RunRef;
  site: string;
  workflow: string;
  status: RunStatus;
  attempt: number;
  /** The sequence number and time of this attempt's first commit. */
  attemptSequence: number;
  startedUs: number;
  endedUs?: number;
  /** A status that no node has is left out. */
  counts: Partial<Record<NodeStatus, number>>;
  wakeUs?: number;
  /** The number of the last order. */
  orders: number;
  heard: Heard;
  notify?: NotifyOn[];
}

export function hasEnded(status: RunStatus): boolean {
  return status !== 'running' && status !== 'stopping';
}

/** `run.*`, `node.*`, `operator.*` and `cache.reset` are rows of the trace. The rest is bookkeeping. */
export type RunEvent = RunLifeEvent | NodeEvent | OperatorEvent | BookkeepingEvent;

export type RunLifeEvent =
  | ({ type: 'run.begin'; run: RunRef; who: string; scheduledUs: number } & Omit<Start, 'kind' | 'uid' | 'unattended'>)
  /** A definition that has not changed is not stored again. */
  | { type: 'run.resume'; who: string; definition?: Definition; options: RunOptions }
  /** Nothing more is launched, because of that failure. */
  | { type: 'run.halt'; cause: string }
  /** `refusal` says why the attempt's sheets could not be used. */
  | { type: 'run.end'; status: 'finished' | 'failed' | 'stopped'; errors: number; refusal?: string }
  | { type: 'cache.reset' };

/** `script` is the id of the node's script, which a checkpoint lacks. `try` is left out before its first. */
export type NodeEvent = { node: string; script?: string; try?: number; observedUs?: number } & (
  | ({ type: 'node.create'; launch: Launch } & Lineage)
  | { type: 'node.submit'; job: string }
  | { type: 'node.delay'; reason: string }
  | { type: 'node.running'; line: number; job: string; host: string; cpus: number }
  | ({
      type: 'node.completed';
      inputs?: Record<string, FileStamp>;
      sums?: Record<string, FileSum>;
      /** No try stands behind it: it is a checkpoint, or an operator's word. */
      untried?: Untried;
    } & TryEnd)
  | ({ type: 'node.failed'; failure: Failure } & TryEnd)
  | ({ type: 'node.stopped'; reason: string } & TryEnd)
  | { type: 'node.retry'; notBeforeUs?: number }
  /** Its launch was taken back before it started, which costs no try. */
  | { type: 'node.withdraw' }
  /** With `off`, its `when` turned it off, and it counts as met. */
  | { type: 'node.abort'; reason: string; off?: Untried }
  /** Back to pending, because what it needs has changed. */
  | { type: 'node.reset'; reason: string }
  | { type: 'node.reuse' }
  | { type: 'node.rerun'; reason: string }
  /** An operator's signal has no `line`. */
  | { type: 'node.event'; line?: number; name: string; set: boolean }
  | { type: 'node.meter'; line?: number; name: string; value: number }
  | { type: 'node.label'; line?: number; name: string; text: string }
  | { type: 'node.child'; line: number; command: 'init' | 'complete' | 'abort' | 'msg'; text: string }
  | { type: 'node.add'; by: string }
  | { type: 'node.late'; deadlineUs: number }
);

export interface TryEnd {
  job?: string;
  host?: string;
  cpus?: number;
  exitCode?: number;
  usage?: Usage;
}

/** What a result stood on. */
export interface Lineage {
  /** One signature for each need, which changes with the nodes that it selects. */
  needs?: string[];
  /** Labels of the `any` alternatives that were not met. */
  unused?: string[];
}

/** What a node was when it ended without a try. Its `id` comes from the same counter as launches' ids. */
export type Untried = Lineage & { recipe: Recipe; forced?: true };

/** The part of a launch that decides what it makes. A checkpoint's `script` is empty. */
export type Recipe = Pick<Launch, 'id' | 'script' | 'cwd' | 'env' | 'inputs' | 'outputs' | 'lists' | 'placement'>;

/** With no `node`, it acts on the run. */
export type OperatorEvent = { who: string; reason?: string; node?: string; script?: string } & (
  | { type: `operator.${'cancel' | 'hold' | 'release' | 'kill' | 'rerun' | 'complete' | 'signal'}` }
  | { type: 'operator.reload'; definition: Definition; sheets: ReadSheets }
);

/** By table. `version` is the stamp of the result that produced the sheet, or 0. */
export type ReadSheets = Record<string, Sheet & { version: number }>;

export type BookkeepingEvent =
  | { type: 'plan.sheets'; sheets: ReadSheets }
  | { type: 'plan.add'; by: string; tasks: Task[] }
  /** What that node added lies dormant until it is added again. */
  | { type: 'plan.retire'; by: string }
  /** That node's earlier result must not be reused. */
  | { type: 'plan.distrust'; of: string; reason: string }
  | { type: 'plan.options'; options: RunOptions }
  | { type: 'text.send'; id: string; text: string }
  /** With a `killer`, who and why, those that have started are killed. */
  | { type: 'launch.recall'; launches: number[]; killer?: string }
  | { type: 'launch.wait'; launch: number; line: number; ask: string; needs: Need[] }
  | { type: 'launch.answer'; line?: number; answer: Answer }
  | { type: 'site.hello'; nonce: string; host: string }
  | { type: 'site.heard'; batch: number }
  /** `versions` are those that the sheets will have, by table. */
  | { type: 'site.look'; look: Look & { id: number }; versions: Record<string, number> }
  | { type: 'site.seen' }
  | { type: 'site.watch'; paths: string[] }
  | { type: 'site.found'; paths: string[] }
  /** Every `at` need and retry wait up to this time is over. */
  | { type: 'time.reach'; timeUs: number };
