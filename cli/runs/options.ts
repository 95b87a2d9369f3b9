import { resolve } from 'node:path';
import type { RunOptions } from '../../shared/protocol/commands.ts';
import type { ExecutorName } from '../../shared/protocol/orders.ts';
import { Refusal } from '../../shared/refusal.ts';

/** What `run` and `resume` both take. */
export interface AttemptFlags {
  param?: Record<string, string>;
  cores?: number;
  executor?: ExecutorName;
  config?: string;
  keepGoing?: boolean;
  dryRun?: true;
  json?: true;
  detach?: true;
}

/** A flag that is not given keeps its value from before. */
export function optionsFrom(flags: AttemptFlags, isDeployed: boolean, before: RunOptions = {}): RunOptions {
  if (isDeployed && (flags.cores !== undefined || flags.config !== undefined)) {
    throw new Refusal({
      cause: '-j and --config are for embedded runs: a deployed run shares its site with others',
      remedy: 'Leave them out, and give them to "headwater agent" on the site.',
    });
  }
  return {
    keepGoing: (flags.keepGoing ?? before.keepGoing) || undefined,
    executor: flags.executor ?? before.executor,
    cores: flags.cores ?? before.cores,
    config: flags.config === undefined ? before.config : resolve(flags.config),
  };
}
