import { quote } from '../closest.ts';
import { type Path, refuse } from '../refuse.ts';
import type { Scalar, TaskDocument } from '../schema.ts';
import { lookupsOf, parseTemplate } from '../template.ts';
import type { Task, Template } from '../workflow.ts';
import { readAll, readBoolean } from './scalars.ts';

export const VARIABLE_FIELDS = ['env', 'inputs', 'outputs', 'lists'] as const;

type Variables = Pick<Task, (typeof VARIABLE_FIELDS)[number]>;

export function compileVariables({ env, inputs, outputs, lists }: TaskDocument, path: Path): Variables {
  const group = <From, To>(field: string, record: Record<string, From>, read: (one: From, path: Path) => To) =>
    readAll(record, [...path, field], (one, place, name) => {
      checkName(name, field, place);
      return read(one, place);
    });
  return {
    ...(env && { env: group('env', env, parseValue) }),
    ...(inputs && { inputs: group('inputs', inputs, parseInput) }),
    ...(outputs && { outputs: group('outputs', outputs, parseValue) }),
    ...(lists && { lists: group('lists', lists, parseList) }),
  };
}

export function checkNamesDiffer(task: Task): void {
  const fields = new Map<string, string>();
  for (const field of VARIABLE_FIELDS) {
    for (const name in task[field]) {
      const other = fields.get(name);
      if (other)
        refuse(['tasks', task.name, field, name], `${name} is in both \`${other}\` and \`${field}\``, 'Rename one.');
      fields.set(name, field);
    }
  }
}

/** For any value but a list, where a group of tasks would be more than one path. */
export function parseValue(value: Scalar, path: Path): Template {
  const template = parseTemplate(String(value), path);
  if (lookupsOf(template).some((lookup) => lookup.from === 'tasks' && lookup.task.endsWith('*'))) {
    refuse(path, 'a value holds one path, and a group gives many', 'Move it to `lists`, or name one task.');
  }
  return template;
}

function parseInput(input: Scalar | { path: Scalar; optional?: Scalar }, path: Path) {
  if (typeof input !== 'object') return { path: parseValue(input, path) };
  const isOptional = readBoolean(input.optional, [...path, 'optional']);
  return { path: parseValue(input.path, path), ...(isOptional && { optional: true as const }) };
}

function parseList(value: Scalar, path: Path): Template {
  const template = parseTemplate(String(value), path);
  const tasks = new Set(lookupsOf(template).flatMap((lookup) => (lookup.from === 'tasks' ? lookup.task : [])));
  if (tasks.size === 1) return template;
  return refuse(path, 'a list gathers the outputs of one task or group', 'Write "{{ tasks.TASK.outputs.NAME }}".');
}

/** Bash sets these itself, or runs what is in them: the value would be lost, or be more than data. */
const SHELL_OWN = new RegExp(
  '^(_|BASH|BASH_.*|BASHOPTS|BASHPID|SHELLOPTS|IFS|PS[0-4]|PROMPT_COMMAND|E?UID|PPID|GROUPS|S?RANDOM|SECONDS|LINENO|' +
    'EPOCHSECONDS|EPOCHREALTIME|PWD|OLDPWD|SHLVL|OPTIND|OPTERR|HISTCMD|FUNCNAME|PIPESTATUS|DIRSTACK)$',
);

function checkName(name: string, field: string, path: Path): void {
  if (!/^[A-Za-z_]\w*$/.test(name)) {
    refuse(path, `${quote(name)} cannot name a variable`, 'Use letters, digits and _, and do not start with a digit.');
  }
  if (name.startsWith('HEADWATER_')) refuse(path, 'Headwater sets the HEADWATER_ variables', `Rename ${name}.`);
  if (SHELL_OWN.test(name) || (name === 'PATH' && field !== 'env')) {
    refuse(path, `${name} means something to bash itself`, `Rename it, as MY_${name}.`);
  }
}
