import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Refusal } from '../../../shared/refusal.ts';
import type { SchedulerName } from './scheduler.ts';

const COMMANDS: Record<SchedulerName, string[]> = {
  sge: ['qsub', 'qstat', 'qdel'],
  slurm: ['sbatch', 'squeue', 'scancel'],
};

/** For before a run or an agent starts. Later, a missing command is taken for an outage, and waited out. */
export function requireScheduler(name: SchedulerName): void {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const missing = COMMANDS[name].find((command) => !folders.some((folder) => existsSync(join(folder, command))));
  if (!missing) return;
  throw new Refusal({
    cause: `the executor is ${name}, but ${missing} is not on the PATH`,
    remedy: "Work on a submit host, with the scheduler's settings loaded, or choose another --executor.",
  });
}
