import { hostname } from 'node:os';
import { resolve } from 'node:path';
import { systemClock } from '../shared/clock.ts';
import { Agent } from './agent.ts';
import { localCapacity } from './capacity.ts';
import { jobEnvironment } from './environment.ts';
import type { Surroundings } from './executors/executor.ts';
import { LocalExecutor } from './executors/local/executor.ts';
import { systemFiles } from './system-files.ts';
import type { AgentOptions } from './world.ts';

/** An agent on this host's real files, clock and processes. */
export function startAgent(options: AgentOptions): Agent {
  const { config, warn } = options;
  const surroundings: Surroundings = {
    files: systemFiles,
    clock: systemClock,
    // Ids here need only differ, and loading `node:crypto` would add to every run's start-up.
    randomId: () => Date.now().toString(36) + Math.random().toString(36).slice(2, 10),
    environment: jobEnvironment(process.env),
    warn,
  };
  return new Agent({
    ...options,
    ...surroundings,
    root: resolve(options.root),
    spool: resolve(options.spool),
    host: hostname(),
    async createExecutor(name) {
      if (name === 'local') return new LocalExecutor(localCapacity(config, options.cores), config, surroundings);
      const { createClusterExecutor } = await import('./executors/cluster/executor.ts');
      return createClusterExecutor(name, config, surroundings);
    },
  });
}
