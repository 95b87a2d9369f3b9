import type { Need, Task } from '../workflow/workflow.ts';
import type { FileStamp, FileSum, Seen } from './look.ts';
import type { RunRef } from './orders.ts';

/** All that a site says about a run. */
export type FromSite = Hello | Batch;

/** Asks for a `Sync`. It ends the session before, so a replaced agent is no longer heard. */
export interface Hello {
  kind: 'hello';
  run: RunRef;
  /** New for each hello. */
  nonce: string;
  host: string;
}

/** Batches count from 1 in each session, and are accepted only in that order. */
export interface Batch {
  kind: 'batch';
  run: RunRef;
  session: number;
  number: number;
  reports: Report[];
  seen?: Seen & { id: number };
  /** Watched files that now exist. */
  found?: string[];
}

/** `atUs` is when the site saw it happen. A launch's reports come in the order of its status file. */
export type Report = { launch: number; atUs: number } & (
  | { kind: 'submitted'; job: string }
  /** Why a launch has not started, in the scheduler's or the agent's words. */
  | { kind: 'delayed'; reason: string }
  | { kind: 'withdrawn' }
  | ({ kind: 'ended' } & Ending)
  | StatusLine
);

/** A line at or before the last one accepted changes nothing. The agent may thin out meters and labels. */
export type StatusLine = { line: number } & (
  | { kind: 'started'; host: string; job: string }
  | { kind: 'event'; name: string; set: boolean }
  | { kind: 'meter'; name: string; value: number }
  | { kind: 'label'; name: string; text: string }
  /** Recorded only: the agent works `complete` and `abort` into the ending. */
  | { kind: 'child'; command: 'init' | 'complete' | 'abort' | 'msg'; text: string }
  | { kind: 'add'; ask: string; tasks: Task[] }
  | { kind: 'wait'; ask: string; needs: Need[] }
);

/** A try is over, and none of its processes are left. It may never have started. */
export interface Ending {
  /** None means that it succeeded. */
  failure?: Failure;
  exitCode?: number;
  /** Its input files as they were at its start, by path. */
  inputs?: Record<string, FileStamp>;
  /** By path, for the launch's `sheets`. */
  sums?: Record<string, FileSum>;
  usage?: Usage;
}

export interface Failure {
  kind:
    | 'exit'
    | 'signal'
    | 'abort'
    | 'input'
    | 'output'
    | 'memory'
    | 'time'
    | 'deleted'
    | 'stuck'
    | 'never-started'
    | 'lost'
    /** By the scheduler or the site's rules. Another try would fare no better, so there is none. */
    | 'refused';
  /** One line in the user's words, such as `exit code 3`. */
  cause: string;
  /** The end of its standard error. */
  stderr?: string;
}

export interface Usage {
  wallMs?: number;
  cpuMs?: number;
  peakMemoryMb?: number;
}

export interface SiteHealth {
  site: string;
  host: string;
  heardUs: number;
  executor: string;
  /** What the agent cannot do just now, such as reach the scheduler. */
  trouble?: string;
}
