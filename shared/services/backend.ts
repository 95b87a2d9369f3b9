import type { Reply, Request } from '../protocol/commands.ts';
import type { Question, Response } from '../protocol/questions.ts';
import type { SiteHealth } from '../protocol/reports.ts';
import type { Summary } from '../run/events.ts';
import type { LogReader, Snapshots } from './ports.ts';

/** Runs as a user reaches them: in `.headwater/`, or in a deployment. Commands, pages and the library know only this. */
export interface Backend {
  readonly log: LogReader;
  readonly snapshots?: Pick<Snapshots, 'load'>;
  /** How long to wait before reading a live run's log again. */
  readonly pollMs: number;
  /** Where reading can fail for a while, a follower says so through this, once an outage, and keeps trying. */
  readonly onOutage?: (error: unknown) => void;
  /** Newest first. */
  list(): Promise<Summary[]>;
  sites(): Promise<SiteHealth[]>;
  /** Whether a run that has not ended has nothing to move it on until it is resumed. A deployed run never has. */
  isInterrupted(runId: string): Promise<boolean>;
  send(runId: string, request: Request): Promise<Reply>;
  /** Throws a `Refusal` if the site's agent does not answer in time. */
  ask<Asked extends Question>(site: string, question: Asked): Promise<Response<Asked>>;
  /** The stored trace of that attempt, or `undefined` where none is known to be fit to print. */
  storedTrace(runId: string, attempt: number): Promise<AsyncIterable<Uint8Array> | undefined>;
  /** A path or an `s3://` URL. With no attempt, the latest one's. */
  traceLocation(runId: string, attempt?: number): string;
}
