import { MAX_SCRIPT_BYTES } from '../limits.ts';
import { parseOwnValue } from '../need.ts';
import { type Path, refuse } from '../refuse.ts';
import type { Scalar, TaskDocument } from '../schema.ts';
import type { Placement, Task } from '../workflow.ts';
import { compileNeed } from './needs.ts';
import * as read from './scalars.ts';
import { compileEach } from './tables.ts';
import { compileVariables, parseValue } from './variables.ts';

/** Gives the text of a `script` file, or throws a `Refusal` or an error that says why not. */
export type ReadScript = (path: string) => string;

export type Fields = Omit<Task, 'name'>;

/** The fields that a task, or `defaults`, sets. */
export function compileFields(task: TaskDocument, path: Path, readScript: ReadScript): Fields {
  const fields: Fields = task.env || task.inputs || task.outputs || task.lists ? compileVariables(task, path) : {};
  const place = (name: keyof TaskDocument) => [...path, name];
  if (task.description !== undefined) fields.description = String(task.description);
  if (task.run !== undefined || task.script !== undefined) fields.script = scriptOf(task, path, readScript);
  if (task.each !== undefined) fields.each = compileEach(task.each, place('each'));
  if (task.needs !== undefined) fields.needs = read.readEach(task.needs, place('needs'), compileNeed);
  if (task.when !== undefined) fields.when = parseOwnValue(String(task.when), place('when'));
  if (task.cwd !== undefined) fields.cwd = parseValue(task.cwd, place('cwd'));
  if (task.deadline !== undefined) fields.deadline = parseOwnValue(String(task.deadline), place('deadline'));
  if (task.cpus !== undefined) fields.cpus = read.readEach(task.cpus, place('cpus'), readCount);
  if (task.memory !== undefined) fields.memoryMb = read.readEach(task.memory, place('memory'), read.readMemoryMb);
  if (task.time !== undefined) fields.timeSeconds = read.readEach(task.time, place('time'), read.readTimeLimitSeconds);
  if (task.retries !== undefined) fields.retries = read.readInteger(task.retries, place('retries'), 0);
  if (task.retry_wait !== undefined) fields.retryWaitMs = read.readDurationMs(task.retry_wait, place('retry_wait'));
  if (task.limit !== undefined) fields.limits = [...new Set(read.readEach(task.limit, place('limit'), read.readName))];
  const placement = placementOf(task, place);
  if (Object.keys(placement).length > 0) fields.placement = placement;
  return fields;
}

export const readCount = (value: Scalar, path: Path): number => read.readInteger(value, path, 1);

function placementOf(task: TaskDocument, place: (name: keyof TaskDocument) => Path): Placement {
  const placement: Placement = {};
  if (task.priority !== undefined) placement.priority = read.readInteger(task.priority, place('priority'), -1_000_000);
  if (task.executor !== undefined) placement.executor = task.executor;
  if (task.queue !== undefined) placement.queue = readWord(task.queue, place('queue'));
  if (task.options !== undefined) placement.options = readOptions(task.options, place('options'));
  if (task.modules !== undefined) placement.modules = read.readEach(task.modules, place('modules'), readWord);
  if (task.container !== undefined) {
    placement.container = read.readArgument(task.container, place('container'), /^[^-]/, "an image's path or URL");
  }
  if (task.pack !== undefined) placement.pack = readCount(task.pack, place('pack'));
  return placement;
}

export function readWord(value: Scalar, path: Path): string {
  return read.readArgument(value, path, /^\w[\w@.,:/+*-]*$/, 'one name, of letters, digits and _ @ . , : / + * -');
}

export function readOptions(options: Scalar | Scalar[], path: Path): string[] {
  const readOne = (one: Scalar, place: Path) =>
    read.readArgument(one, place, /^(?!-[\w-]+ )./, 'one argument to an item, as [-l, gpu=1]');
  if (Array.isArray(options)) return read.readEach(options, path, readOne);
  const line = read.readArgument(options, path, /^[^'"\\]*$/, 'a list, as [-l, gpu=1]: no shell reads these');
  return line.split(' ').filter(Boolean);
}

function scriptOf(task: TaskDocument, path: Path, readScript: ReadScript): string {
  const field = read.oneOf(task, ['run', 'script'], path);
  const place = [...path, field];
  const script = field === 'run' ? String(task.run) : readScriptFile(String(task.script), place, readScript);
  if (script.trim() === '')
    refuse(place, 'the command is empty', `Write it, or remove \`${field}\` to make a checkpoint.`);
  if (script.includes('\0'))
    refuse(place, 'the command holds a NUL character', 'Give it as UTF-8 text; call a program from `run`.');
  if (script.length > MAX_SCRIPT_BYTES) {
    refuse(
      place,
      `the command is over ${MAX_SCRIPT_BYTES / 2 ** 20} MiB`,
      'Keep it on the site, and call it from `run`.',
    );
  }
  return script;
}

function readScriptFile(file: string, path: Path, readScript: ReadScript): string {
  try {
    // To bash, the BOM and carriage returns that Windows editors leave are parts of words.
    return readScript(file)
      .replace(/^\uFEFF/, '')
      .replaceAll('\r\n', '\n');
  } catch (error) {
    const reason = (error as Error).message.split('\n')[0]?.replace(/\.$/, '');
    return refuse(
      path,
      `the script cannot be read: ${reason}`,
      '`script` names a file, relative to this one. A command goes in `run`.',
    );
  }
}
