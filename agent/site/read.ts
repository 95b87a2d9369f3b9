import * as z from 'zod/mini';
import { readOptions, readWord } from '../../shared/workflow/compile/fields.ts';
import * as read from '../../shared/workflow/compile/scalars.ts';
import { checkShape } from '../../shared/workflow/compile/shape.ts';
import { locate, located } from '../../shared/workflow/locate.ts';
import { readText } from '../../shared/workflow/read-file.ts';
import { type Path, refuse } from '../../shared/workflow/refuse.ts';
import { type Scalar, scalar, scalars } from '../../shared/workflow/schema.ts';
import { parseYaml } from '../../shared/workflow/yaml.ts';
import { type AllowList, defaultSiteConfig, type SiteConfig } from './config.ts';

const MAX_BYTES = 2 ** 20;

const allowSchema = z.partial(z.strictObject({ workflows: scalars, folders: scalars }));
const siteSchema = z.partial(
  z.strictObject({
    executor: z.enum(['local', 'sge', 'slurm']),
    cores: scalar,
    memory: scalar,
    queue: scalar,
    project: scalar,
    parallel_environment: scalar,
    memory_resource: scalar,
    memory_per_slot: scalar,
    options: scalars,
    max_jobs: scalar,
    array_size: scalar,
    poll_min: scalar,
    poll_max: scalar,
    grace: scalar,
    command_timeout: scalar,
    kill_grace: scalar,
    setup: scalar,
    container_command: scalars,
    notify_command: scalar,
    allow: allowSchema,
  }),
);
type SiteDocument = z.infer<typeof siteSchema>;

/** Throws a `Refusal` that gives the line of what is wrong. */
export async function readSiteFile(path: string): Promise<SiteConfig> {
  const text = readText(path, MAX_BYTES);
  return located(
    () => configOf(checkShape(siteSchema, parseYaml(text, path), [])),
    (refusal) => locate(refusal, path, text),
  );
}

function configOf(document: SiteDocument): SiteConfig {
  function field<Name extends keyof SiteDocument, Value>(
    name: Name,
    readValue: (written: NonNullable<SiteDocument[Name]>, path: Path) => Value,
  ): Value | undefined {
    const written = document[name];
    return written === undefined ? undefined : readValue(written, [name]);
  }
  const defaults = defaultSiteConfig;
  const shortest = field('poll_min', readWaitMs);
  const pollMaxMs = field('poll_max', readWaitMs) ?? Math.max(defaults.pollMaxMs, shortest ?? 0);
  const pollMinMs = shortest ?? Math.min(defaults.pollMinMs, pollMaxMs);
  if (pollMinMs > pollMaxMs) refuse(['poll_min'], 'poll_min is longer than poll_max', 'Change one of them.');

  return {
    executor: document.executor ?? defaults.executor,
    cores: field('cores', readCount),
    memoryMb: field('memory', read.readMemoryMb),
    queue: field('queue', readWord),
    project: field('project', readWord),
    parallelEnvironment: field('parallel_environment', readWord) ?? defaults.parallelEnvironment,
    memoryResource: field('memory_resource', readWord) ?? defaults.memoryResource,
    memoryPerSlot: field('memory_per_slot', read.readBoolean) ?? defaults.memoryPerSlot,
    options: field('options', readOptions) ?? defaults.options,
    maxJobs: field('max_jobs', readCount) ?? defaults.maxJobs,
    arraySize: field('array_size', readCount) ?? defaults.arraySize,
    pollMinMs,
    pollMaxMs,
    graceMs: field('grace', read.readDurationMs) ?? defaults.graceMs,
    commandTimeoutMs: field('command_timeout', readWaitMs) ?? defaults.commandTimeoutMs,
    killGraceMs: field('kill_grace', read.readDurationMs) ?? defaults.killGraceMs,
    setup: field('setup', String),
    containerCommand: field('container_command', readCommand) ?? defaults.containerCommand,
    notifyCommand: field('notify_command', String),
    allow: field('allow', readAllowList),
  };
}

function readCount(written: Scalar, path: Path): number {
  return read.readInteger(written, path, 1);
}

function readWaitMs(written: Scalar, path: Path): number {
  const waitMs = read.readDurationMs(written, path);
  return waitMs > 0 && waitMs <= 86_400_000
    ? waitMs
    : refuse(path, 'this wait is 0, or over a day', 'Write one such as 30s.');
}

function readCommand(written: Scalar | Scalar[], path: Path): string[] {
  const words = readOptions(written, path);
  return words.length > 0 ? words : refuse(path, 'the command is empty', 'Write one such as [apptainer, exec].');
}

function readAllowList({ workflows, folders }: z.infer<typeof allowSchema>, path: Path): AllowList {
  const readDigest = (written: Scalar, place: Path) =>
    read
      .readArgument(written, place, /^[\da-f]{64}$/i, 'the whole digest that "headwater validate" prints')
      .toLowerCase();
  const readFolder = (written: Scalar, place: Path) => read.readArgument(written, place, /^\//, 'an absolute path');
  return {
    workflows: workflows === undefined ? undefined : read.readEach(workflows, [...path, 'workflows'], readDigest),
    folders: folders === undefined ? undefined : read.readEach(folders, [...path, 'folders'], readFolder),
  };
}
