import type { Clock } from '../../shared/clock.ts';
import type { ExecutorName, Launch, RunRef } from '../../shared/protocol/orders.ts';
import type { Ending, Failure, Usage } from '../../shared/protocol/reports.ts';
import type { Files } from '../files.ts';

/**
 * Gets wrappers started, and knows whether they still exist. The agent does the rest: it reads status files, withdraws,
 * works out endings and reports. One executor serves all of a site's runs. Its methods neither block nor throw.
 */
export interface Executor {
  /**
   * A launch that had no claim when the agent looked. A predecessor may have submitted it, and submitting it again is
   * safe. An order's launches are all offered in one turn of the event loop.
   */
  offer(ticket: Ticket): void;
  /** Its `claim` has appeared. A launch adopted from a predecessor comes here without having been offered. */
  follow(ticket: Ticket): void;
  /** Stop this started try, and keep at it until the ticket is released. */
  kill(ticket: Ticket): void;
  /** It ended or was withdrawn: forget it. A queued job with no ticket left may be deleted. */
  release(ticket: Ticket): void;
  /** Whether any launch is waiting for a slot. */
  isBacklogged(): boolean;
  /** Submits what it can and looks at every job, now. Between calls it keeps its own pace, by the clock. */
  round(): Promise<void>;
  /** What it cannot do just now, such as reach the scheduler. */
  trouble(): string | undefined;
  /** Leaves jobs as they are. */
  stop(): Promise<void>;
  /** Adds what the scheduler knows to a failure that the wrapper recorded. It settles soon, and never rejects. */
  explain?(ticket: Ticket, ending: Ending): Promise<Ending>;
  /** The try entered or left `hw wait`. Leaving, it may go on once `proceed` is called. */
  lend?(ticket: Ticket): void;
  reclaim?(ticket: Ticket, proceed: () => void): void;
}

/** One open launch. It stays the same object across sessions, and calls on a released one do nothing. */
export interface Ticket {
  readonly run: RunRef;
  /** The run's spool folder, absolute. An executor may keep files of its own under `jobs/`, which exists. */
  readonly folder: string;
  readonly launch: Launch;
  /** Who started it, once the agent has read that. */
  readonly claim: Claim | undefined;
  /** False while the lease or the run's session is in doubt. Ask just before each submit, and again later if not. */
  mayStart(): boolean;
  /** Its line of a manifest. Writes the texts that the line names, so it may throw as `Files` does. */
  record(): string;
  submitted(job: string): void;
  /** Repeating a reason reports nothing. */
  delayed(reason: string): void;
  /** Keeps it from starting, at no cost to its tries. It is released unless it has started, or that is not known. */
  withdraw(): void;
  /** Reads its status file now, which may call `follow` and `release`. False if it could not be read. */
  refresh(): boolean;
  /**
   * No process of it is left, or none will ever start. An exit line, read afresh, wins over `failure`. A launch with
   * no claim is fenced off first; if some job wins that race, the try is followed instead. It is released if it ended:
   * if not, the filesystem did not answer or the claim is new, so judge it again in a later round.
   */
  end(failure: Failure, usage?: Usage): void;
}

/** Its texts are empty while the wrapper has created the file but not yet written to it. */
export interface Claim {
  executor?: ExecutorName;
  /** `123` or `123.4` under Grid Engine, `123` or `123_4` under Slurm, and the command's pid when local. */
  job: string;
  host: string;
  bootId: string;
  /** The command's shell, whose pid is also its process group. */
  group: number;
  /** `started` is in clock ticks from boot, and tells it from a later process with its pid. */
  wrapper: { pid: number; started: string };
}

/** What every executor is built from. */
export interface Surroundings {
  files: Files;
  clock: Clock;
  /** New each time, and safe in paths and job names. */
  randomId(): string;
  /** What jobs may inherit: the agent's environment, less its AWS credentials. */
  environment: Record<string, string>;
  warn(message: string): void;
}
