import type { SiteConfig } from '../../site/config.ts';
import type { Surroundings } from '../executor.ts';
import type { Accounts } from './accounts.ts';
import type { Doubts } from './doubts.ts';
import type { Ledger } from './ledger.ts';
import type { Pace } from './pace.ts';
import type { Scheduler } from './scheduler.ts';

/** What the parts of the cluster executor work with. */
export interface Cluster extends Readonly<Surroundings> {
  readonly site: SiteConfig;
  readonly scheduler: Scheduler;
  readonly ledger: Ledger;
  readonly doubts: Doubts;
  readonly accounts: Accounts;
  readonly pace: Pace;
}
