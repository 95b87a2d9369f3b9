import type { ExecutorName } from '../shared/protocol/orders.ts';
import type { FromSite } from '../shared/protocol/reports.ts';
import type { Executor, Surroundings } from './executors/executor.ts';
import type { SiteConfig } from './site/config.ts';
import type { Troubles } from './troubles.ts';

export interface AgentOptions {
  /** Relative workdirs are under it. */
  root: string;
  /** Holds a folder for each run. */
  spool: string;
  config: SiteConfig;
  /** For local work, over the site's own figure. */
  cores?: number;
  /** How long reports may be gathered while launches wait for a slot. */
  gatherMs: number;
  /** Messages must arrive in the order sent, if at all. */
  send(message: FromSite): Promise<void>;
  /** Whether the agent still holds its lease. */
  mayAct(): boolean;
  warn(message: string): void;
}

/** All that an agent is built from, so that a simulator can replace any of it. */
export interface World extends AgentOptions, Omit<Surroundings, 'environment'> {
  host: string;
  createExecutor(name: ExecutorName): Promise<Executor>;
}

/** What the runs of one agent share. */
export interface Site extends Omit<World, 'createExecutor'> {
  troubles: Troubles;
  /** Those that have been loaded. */
  executors: ReadonlyMap<ExecutorName, Executor>;
  loadExecutor(name: ExecutorName): Promise<Executor>;
  isBacklogged(): boolean;
}
