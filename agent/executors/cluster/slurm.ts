import type { SiteConfig } from '../../site/config.ts';
import { outputOf, type RunCommand } from './command.ts';
import { formatRanges } from './ranges.ts';
import type { JobRequest, Scheduler } from './scheduler.ts';
import { ACCOUNTING_FORMAT, LISTING_FORMAT, parseAccounting, parseListing } from './slurm-output.ts';
import { type SubmitPhrases, submitOutcome } from './submit-outcome.ts';

const PHRASES: SubmitPhrases = {
  accepted: /^(?:Submitted batch job )?(\d+)(?:;\S+| on cluster \S+)?$/,
  unreachable:
    /unable to contact|timed out|connection|zero bytes|standby mode|authentication|munge|communication|I\/O error|unexpected message/i,
  full: /MaxSubmit|GrpSubmit|temporarily (unable|unavailable|disabled)|queue full|inactive or drain/i,
  tooLarge: /Invalid job array specification/i,
};

export function slurm(site: SiteConfig, run: RunCommand, user: string): Scheduler {
  return {
    name: 'slurm',
    submit: async (request) => submitOutcome(await run('sbatch', submitArguments(site, request)), PHRASES),
    async list() {
      // `--all` is for hidden partitions. Without `--array`, a long list of indexes is cut short.
      const options = [
        '--noheader',
        '--all',
        '--array',
        '--states=all',
        `--user=${user}`,
        `--format=${LISTING_FORMAT}`,
      ];
      return parseListing(outputOf(await run('squeue', options)));
    },
    reason: async (job) => (job.detail === 'None' ? undefined : job.detail),
    async account(id, name) {
      const options = ['--noheader', '--parsable2', `--jobs=${id}`, `--format=${ACCOUNTING_FORMAT}`];
      return parseAccounting(outputOf(await run('sacct', options)), name);
    },
    async delete(id, indexes) {
      await run('scancel', [`${id}_[${formatRanges(indexes).join(',')}]`]);
    },
    elementId: (id, index) => `${id}_${index}`,
  };
}

function submitArguments(site: SiteConfig, request: JobRequest): string[] {
  const { cpus, memoryMb, timeSeconds, queue = site.queue, options = [] } = request;
  return [
    ...['--nodes=1', '--ntasks=1', `--cpus-per-task=${cpus}`],
    ...(queue ? [`--partition=${queue}`] : []),
    ...(site.project ? [`--account=${site.project}`] : []),
    ...(memoryMb ? [`--mem=${Math.ceil(memoryMb)}M`] : []),
    ...(timeSeconds ? [`--time=${Math.ceil(timeSeconds / 60)}`] : []),
    ...site.options,
    ...options,
    // The last of a repeated option wins, so ours come last.
    ...['--parsable', `--job-name=${request.name}`, `--array=1-${request.size}`, '--no-requeue'],
    ...[`--chdir=${request.folder}`, `--output=${request.name}.log`, '--open-mode=append'],
    ...request.command,
  ];
}
