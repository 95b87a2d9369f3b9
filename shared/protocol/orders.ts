import type { Placement, Workflow } from '../workflow/workflow.ts';
import type { Look } from './look.ts';
import type { Question } from './questions.ts';

/**
 * All that goes to a site. Any of it may repeat, come late or be lost, and one rule mends all of that: an agent in
 * doubt says hello, and the `sync` that answers holds everything that it needs to know of the run.
 */
export type ToSite = Order | Sync | Ping | { kind: 'question'; id: string; question: Question };

export interface RunRef {
  id: string;
  /** Random, and safe in paths and job names. */
  uid: string;
}

/** How far the core has got with the agent's reports. */
export interface Heard {
  session: number;
  batch: number;
}

/** What one commit asks of the site. Applied in order of `number`, without gaps. */
export interface Order extends Work {
  kind: 'order';
  run: RunRef;
  number: number;
  heard: Heard;
  /** The run began, resumed or was reloaded: say hello. */
  replanned?: true;
  /** The attempt is over and nothing is open: forget the run. */
  ended?: true;
}

/** The whole of a run's open work as of order `number`. It replaces what the agent knew, and starts a session. */
export interface Sync extends Work {
  kind: 'sync';
  run: RunRef;
  /** The `nonce` of the hello that it answers. */
  nonce: string;
  session: number;
  number: number;
  info: RunInfo;
  /** The last status line accepted, by launch id, for launches that are known to have started. */
  lines?: Record<number, number>;
  ended?: true;
}

/** Sent by each sweep for each live run, so that an agent can tell whether an order or a report went missing. */
export interface Ping {
  kind: 'ping';
  run: RunRef;
  number: number;
  heard: Heard;
}

export interface Work {
  /** Scripts and lists, by id. Each is sent once a session, no later than the first launch that names it. */
  texts?: Record<string, string>;
  launches?: Launch[];
  /** Launches that must not start. One that has started goes on. */
  withdraw?: number[];
  /** The same, but one that has started is killed. */
  kill?: number[];
  answers?: Answer[];
  look?: Look & { id: number };
  /** Files to report as soon as they exist. */
  watch?: string[];
}

export interface RunInfo {
  workflow: Workflow;
  /** Absolute, or relative to the site's root. The agent creates it. */
  workdir: string;
  /** The run's choice over the site's default. */
  executor?: ExecutorName;
  /** Files that came with a trigger: base64 by path within the workdir. They are written before anything else is done. */
  files?: Record<string, string>;
}

export type ExecutorName = 'local' | 'sge' | 'slurm';

/** One offer to run a try. Paths are absolute, or relative to the workdir. */
export interface Launch {
  /** Rises through the run and never repeats. A withdrawn launch's try number is offered again under a new id. */
  id: number;
  node: string;
  try: number;
  /** The id of a text. */
  script: string;
  cwd?: string;
  env?: Record<string, string>;
  inputs?: Record<string, string>;
  outputs?: Record<string, string>;
  /** Ids of texts. Each is exported as the path of a file that holds it. */
  lists?: Record<string, string>;
  /** Outputs that will be read as sheets, whose `FileSum` the ending must give. */
  sheets?: string[];
  cpus: number;
  memoryMb?: number;
  timeSeconds?: number;
  placement?: Placement;
  /**
   * If it fails, the agent withdraws the run's unstarted launches without waiting to be told, and so too those of any
   * order written before the core had heard of the failure.
   */
  stopsRun?: true;
}

/** The reply to a try's `hw add` or `hw wait`. */
export interface Answer {
  launch: number;
  ask: string;
  /** Why it was refused, or can never be met. None means yes. */
  refusal?: string;
  /** The status for `hw` to exit with. */
  exitCode: 0 | 1 | 2;
}
