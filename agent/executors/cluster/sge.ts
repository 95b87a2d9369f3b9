import type { SiteConfig } from '../../site/config.ts';
import { outputOf, type RunCommand } from './command.ts';
import { formatRanges } from './ranges.ts';
import type { JobRequest, Scheduler } from './scheduler.ts';
import { parseAccounting, parseListing, parseReason } from './sge-output.ts';
import { type SubmitPhrases, submitOutcome } from './submit-outcome.ts';

const PHRASES: SubmitPhrases = {
  accepted: /^(?:Your job(?:-array)? )?(\d+)(?:\.\d+-\d+:\d+)?(?: \(".*"\) has been submitted)?$/,
  unreachable:
    /commlib|unable to (send|contact)|gdi request|got (send|read) error|timed? ?out|can't connect|qmaster_file/i,
  full: /jobs are allowed per|try again later|rejected temporarily/i,
  tooLarge: /job with more than \d+ tasks/i,
};

export function gridEngine(site: SiteConfig, run: RunCommand, user: string): Scheduler {
  return {
    name: 'sge',
    async submit(request) {
      const result = await run('qsub', submitArguments(site, request));
      // This status means "try again later", whatever words a site's verification script puts to it.
      return result.exitCode === 25 ? { kind: 'full', text: result.text } : submitOutcome(result, PHRASES);
    },
    // The user and the states are named because a site's sge_qstat file may choose others.
    list: async () => parseListing(outputOf(await run('qstat', ['-xml', '-u', user, '-s', 'a']))),
    async reason(job) {
      if (job.detail.includes('h')) return 'the job is on hold';
      return parseReason(outputOf(await run('qstat', ['-j', job.id])), job);
    },
    account: async (id, name) => parseAccounting(outputOf(await run('qacct', ['-j', id])), name),
    async delete(id, indexes) {
      const elements = formatRanges(indexes).map((range) => `${id}.${range}`);
      await run('qdel', elements);
    },
    elementId: (id, index) => `${id}.${index}`,
  };
}

function submitArguments(site: SiteConfig, request: JobRequest): string[] {
  const { cpus, memoryMb, timeSeconds, queue = site.queue, options = [] } = request;
  const slots = site.memoryPerSlot ? cpus : 1;
  return [
    ...(queue ? ['-q', queue] : []),
    ...(site.project ? ['-P', site.project] : []),
    ...(cpus > 1 ? ['-pe', site.parallelEnvironment, `${cpus}`] : []),
    ...(memoryMb ? ['-l', `${site.memoryResource}=${formatMemory(Math.ceil(memoryMb / slots))}`] : []),
    ...(timeSeconds ? ['-l', `h_rt=${timeSeconds}`] : []),
    ...site.options,
    ...options,
    // The last of a repeated option wins, so ours come last.
    ...['-terse', '-N', request.name, '-t', `1-${request.size}`, '-r', 'n'],
    // A warning before the kill lets the wrapper stop its command and record the end.
    '-notify',
    // Without these the queue's shell, often csh, runs the script, and qsub obeys any `#$` line in it.
    ...['-b', 'n', '-S', '/bin/bash', '-C', ''],
    // A colon or a comma in the path of `-o` is syntax, so it is relative.
    ...['-wd', request.folder, '-j', 'y', '-o', `${request.name}.log`],
    ...request.command,
  ];
}

function formatMemory(megabytes: number): string {
  return megabytes % 1024 === 0 ? `${megabytes / 1024}G` : `${megabytes}M`;
}
