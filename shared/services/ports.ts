import type { Notice } from '../protocol/commands.ts';
import type { ToSite } from '../protocol/orders.ts';
import type { Commit, Summary } from '../run/events.ts';
import type { Snapshot } from '../run/snapshot.ts';

/** Every method of every port throws when it could not find out. */
export interface LogReader {
  /** The commits after that sequence number, in order and without gaps, a page at a time. An unknown run has none. */
  read(runId: string, after: number): AsyncIterable<Commit[]>;
  last(runId: string): Promise<Pick<Commit, 'sequence' | 'summary'> | undefined>;
}

export interface EventLog extends LogReader {
  /** Durable once it says `appended`. `conflict` means that another writer has that sequence number. */
  append(commit: Commit): Promise<'appended' | 'conflict'>;
}

/** Disposable: losing one only makes a load slower. */
export interface Snapshots {
  load(runId: string): Promise<Snapshot | undefined>;
  save(runId: string, snapshot: Snapshot): Promise<void>;
}

export interface Sites {
  send(site: string, message: ToSite): Promise<void>;
}

export interface Notifier {
  notify(notices: Notice[]): Promise<void>;
}

/** How much of the log a stored trace holds. `version` is the store's own token. */
export interface TracePosition {
  sequence: number;
  version: string;
}

export interface Traces {
  position(runId: string, attempt: number): Promise<TracePosition | undefined>;
  /** Adds rows, only if the trace is still at `from`. With no `from`, they are the whole of a trace that is not there. */
  extend(runId: string, attempt: number, rows: TraceRows, from?: TracePosition): Promise<'written' | 'conflict'>;
  /** Makes the run's own `trace.tsv` that attempt's, unless it already is that or a later one. */
  publish(runId: string, attempt: number): Promise<void>;
}

export interface TraceRows {
  text: string;
  /** The last commit that they cover. */
  sequence: number;
}

/** The mutable list of runs. All of it can be rebuilt from the log. */
export interface RunIndex {
  /** Called before an attempt's first commit, so that sweep cannot miss a run. */
  activate(runId: string, nowUs: number): Promise<void>;
  active(): Promise<{ runId: string; activatedUs: number }[]>;
  /** Does nothing if the run has been activated again since. */
  retire(runId: string, activatedUs: number): Promise<void>;
  /** Does nothing if a later commit's summary is there. */
  record(summary: Summary, sequence: number): Promise<void>;
}
