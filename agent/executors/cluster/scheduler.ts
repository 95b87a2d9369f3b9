import type { Usage } from '../../../shared/protocol/reports.ts';

export type SchedulerName = 'sge' | 'slurm';

/** All that differs between batch schedulers. A call that could not find out rejects, unless it says otherwise. */
export interface Scheduler {
  readonly name: SchedulerName;
  /** Never rejects. */
  submit(request: JobRequest): Promise<SubmitOutcome>;
  /** All of this user's array jobs. */
  list(): Promise<Listed[]>;
  /** Why a job waits or is stuck, if the scheduler says. */
  reason(job: Listed): Promise<string | undefined>;
  /** How the elements of a job ended, by index. Those with no record yet are left out. */
  account(id: string, name: string): Promise<Map<number, Account>>;
  /** Best effort: the next listing tells whether it worked. */
  delete(id: string, indexes: number[]): Promise<void>;
  /** An element's id as the scheduler's own commands take it. */
  elementId(id: string, index: number): string;
}

export interface Resources {
  cpus: number;
  /** For the whole job. */
  memoryMb?: number;
  timeSeconds?: number;
  queue?: string;
  options?: string[];
}

/** Every job is an array, with indexes from 1 to `size`. */
export interface JobRequest extends Resources {
  name: string;
  size: number;
  /** Where the job starts, and where its own output goes, as `<name>.log`. */
  folder: string;
  /** A bash script and its arguments. */
  command: string[];
}

export type SubmitOutcome =
  | { kind: 'accepted'; id: string }
  /** The user or the cluster has too many jobs just now. */
  | { kind: 'full'; text: string }
  | { kind: 'too-large'; text: string }
  /** Asking again would change nothing. */
  | { kind: 'refused'; text: string }
  /** The job may exist all the same. */
  | { kind: 'unknown'; text: string };

/** Elements of one job that are in the same state. */
export interface Listed {
  id: string;
  name: string;
  indexes: number[];
  state: 'waiting' | 'running' | 'stuck' | 'ended';
  /** The scheduler's own word for the state, or for its reason. */
  detail: string;
  /** Some schedulers go on listing a job for a while after its end. */
  account?: Account;
}

export interface Account {
  /** `limit` is one of time and memory, and `killed` an outside signal or deletion, where the record says no more. */
  end: 'exited' | 'memory' | 'time' | 'limit' | 'deleted' | 'killed' | 'failed';
  /** In the scheduler's words. */
  text: string;
  usage?: Usage;
}
