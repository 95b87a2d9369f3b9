import { userInfo } from 'node:os';
import type { SiteConfig } from '../../site/config.ts';
import type { Executor, Surroundings } from '../executor.ts';
import { ClusterExecutor } from './cluster.ts';
import { commandRunner } from './command.ts';
import type { Scheduler, SchedulerName } from './scheduler.ts';
import { gridEngine } from './sge.ts';
import { slurm } from './slurm.ts';

export function createClusterExecutor(name: SchedulerName, site: SiteConfig, surroundings: Surroundings): Executor {
  return new ClusterExecutor(site, surroundings, (stopped) =>
    openScheduler(name, site, surroundings.environment, stopped),
  );
}

export function openScheduler(
  name: SchedulerName,
  site: SiteConfig,
  environment: Record<string, string>,
  stopped?: AbortSignal,
): Scheduler {
  const run = commandRunner(environment, site.commandTimeoutMs, stopped);
  return { sge: gridEngine, slurm }[name](site, run, userInfo().username);
}
