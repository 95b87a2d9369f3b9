import { suggest } from '../../shared/workflow/closest.ts';
import type { RunCommand } from '../executors/cluster/command.ts';
import type { SiteConfig } from '../site/config.ts';
import { type Check, failed, passed } from './check.ts';

/** How the site's settings agree with the scheduler's, and the site file's values that would. */
export interface Survey {
  checks: Check[];
  proposal: Record<string, string | number | boolean | undefined>;
}

/** Those that sites use for a job's memory, the likeliest first. */
const MEMORY_RESOURCES = ['h_vmem', 'm_mem_free', 'h_rss', 'mem_free', 'virtual_free', 'h_data', 's_vmem'];

export async function surveyGridEngine(site: SiteConfig, run: RunCommand): Promise<Survey> {
  const qconf = (...args: string[]) => linesOf(run, 'qconf', args);
  const [queues, environments, complexes, settings] = await Promise.all(
    ['-sql', '-spl', '-sc', '-sconf'].map((option) => qconf(option)),
  );
  const oneHost: string[] = [];
  for (const name of environments ?? []) {
    if (settingOf(await qconf('-sp', name), 'allocation_rule') === '$pe_slots') oneHost.push(name);
  }
  // The columns are name, shortcut, type, relation, requestable and consumable.
  const memories = (complexes ?? []).map((line) => line.split(/\s+/)).filter((row) => row[2] === 'MEMORY');
  const usual = MEMORY_RESOURCES.flatMap((name) => memories.filter((row) => row[0] === name));
  // The consumable one is what the scheduler keeps count of.
  const memory = usual.find((row) => row[5] !== 'NO') ?? memories.find((row) => row[0] === site.memoryResource);

  return {
    checks: [
      // A host or a pattern after the queue's name is the scheduler's to judge.
      choice('queue', site.queue?.match(/^[\w.-]+(?=@|$)/)?.[0], queues),
      choice('parallel_environment', site.parallelEnvironment, environments && oneHost),
      choice('memory_resource', site.memoryResource, complexes && memories.flatMap((row) => row[0] ?? [])),
    ],
    proposal: {
      queue: site.queue ?? (queues?.length === 1 ? queues[0] : undefined),
      parallel_environment: oneHost.includes(site.parallelEnvironment) ? site.parallelEnvironment : oneHost[0],
      memory_resource: memory?.[0],
      memory_per_slot: memory && memory[5] !== 'JOB',
      array_size: Math.min(site.arraySize, Number(settingOf(settings, 'max_aj_tasks')) || site.arraySize),
    },
  };
}

export async function surveySlurm(site: SiteConfig, run: RunCommand): Promise<Survey> {
  const [partitions, settings] = await Promise.all([
    linesOf(run, 'sinfo', ['--noheader', '--all', '--format=%P']),
    linesOf(run, 'scontrol', ['show', 'config']),
  ]);
  const names = partitions?.map((name) => name.replace(/\*$/, ''));
  const standard = partitions?.find((name) => name.endsWith('*'))?.slice(0, -1);
  const highestIndex = Number(settingOf(settings, 'MaxArraySize')) - 1;
  return {
    checks: [choice('queue', site.queue?.split(',')[0], names)],
    proposal: {
      queue: site.queue && names?.includes(site.queue) ? site.queue : standard,
      array_size: highestIndex > 0 ? Math.min(site.arraySize, highestIndex) : undefined,
    },
  };
}

function choice(field: string, chosen: string | undefined, choices: string[] | undefined): Check {
  if (!choices) return passed(field, 'the scheduler lists no choices, so only a job can tell');
  if (!chosen) return passed(field, `the scheduler chooses among ${choices.join(', ')}`);
  if (choices.includes(chosen)) return passed(field, chosen);
  const remedy = choices.length > 0 ? suggest(chosen, choices) : 'Ask the administrator for one.';
  return failed(
    field,
    `"${chosen}" is not one that Headwater can use here`,
    `See ${field} in the site file. ${remedy}`,
  );
}

/** None if the command failed: a site may keep its settings from users. */
async function linesOf(run: RunCommand, file: string, args: string[]): Promise<string[] | undefined> {
  const { exitCode, stdout } = await run(file, args);
  return exitCode === 0 ? stdout.split('\n').filter(Boolean) : undefined;
}

function settingOf(lines: string[] | undefined, name: string): string | undefined {
  return lines?.map((line) => line.split(/[\s=]+/)).find((words) => words[0] === name)?.[1];
}
