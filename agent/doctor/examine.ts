import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { ExecutorName } from '../../shared/protocol/orders.ts';
import { commandRunner } from '../executors/cluster/command.ts';
import { openScheduler } from '../executors/cluster/executor.ts';
import type { SchedulerName } from '../executors/cluster/scheduler.ts';
import type { SiteConfig } from '../site/config.ts';
import { failed, passed } from './check.ts';
import { checkFilesystem } from './filesystem.ts';
import { type Survey, surveyGridEngine, surveySlurm } from './survey.ts';
import { checkTestJob } from './test-job.ts';

export interface Examination {
  site: SiteConfig;
  /** None means whichever scheduler answers. */
  executor?: ExecutorName;
  /** Absolute. */
  root: string;
  /** How long the test job may take. */
  waitMs: number;
  /** What jobs may inherit. */
  environment: Record<string, string>;
}

const REMEDIES: Record<SchedulerName, string> = {
  sge: "Run this on a submit host, with Grid Engine's settings.sh sourced, and check that qstat works.",
  slurm: "Run this on a login node, with Slurm's commands on the PATH, and check that squeue works.",
};

/** Checks a site's filesystem and scheduler, and proposes its site file. */
export async function examineSite(examination: Examination): Promise<Survey> {
  const { root, executor = await findExecutor(examination) } = examination;
  const scratch = join(root, `.headwater-doctor-${randomUUID()}`);
  const filesystem = checkFilesystem(scratch, root);
  try {
    if (executor === 'local') {
      const scheduler = passed('scheduler', 'none is in use, so tasks run on this host');
      return { checks: [filesystem, scheduler], proposal: { executor } };
    }
    const { checks, proposal } = await examineScheduler(executor, examination, filesystem.ok ? scratch : undefined);
    return { checks: [filesystem, ...checks], proposal: { executor, ...proposal } };
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function findExecutor({ site, environment }: Examination): Promise<ExecutorName> {
  for (const name of ['sge', 'slurm'] as const) {
    if (!(await whyUnreachable(name, site, environment))) return name;
  }
  return 'local';
}

async function examineScheduler(name: SchedulerName, examination: Examination, scratch?: string): Promise<Survey> {
  const { site, environment, waitMs } = examination;
  const trouble = await whyUnreachable(name, site, environment);
  if (trouble) return { checks: [failed('scheduler', trouble, REMEDIES[name])], proposal: {} };

  const survey = { sge: surveyGridEngine, slurm: surveySlurm }[name];
  const { checks, proposal } = await survey(site, commandRunner(environment, site.commandTimeoutMs));
  if (scratch) {
    // A second cpu puts the parallel environment to the test too.
    const cpus = name === 'sge' && proposal.parallel_environment === site.parallelEnvironment ? 2 : 1;
    checks.push(await checkTestJob(openScheduler(name, site, environment), site, { scratch, cpus, waitMs }));
  }
  return { checks: [passed('scheduler', `${name} answers`), ...checks], proposal };
}

function whyUnreachable(name: SchedulerName, site: SiteConfig, environment: Record<string, string>) {
  return openScheduler(name, site, environment)
    .list()
    .then(
      () => undefined,
      (error: Error) => error.message,
    );
}
