import { type ReadScript, readCount } from './compile/fields.ts';
import { readAll, readBoolean, readEach, readName } from './compile/scalars.ts';
import { checkShape } from './compile/shape.ts';
import { compileTable } from './compile/tables.ts';
import { compileTasks } from './compile/tasks.ts';
import { compileTrigger } from './compile/triggers.ts';
import { parseOwnValue } from './need.ts';
import { describeBadParam, readParam } from './params.ts';
import { type Path, refuse } from './refuse.ts';
import { type HeadDocument, headSchema } from './schema.ts';
import type { Param, Workflow } from './workflow.ts';

/** Checks the form of a parsed file, and gives its workflow. What its names refer to is checked by `expand`. */
export function compile(document: unknown, defaultName: string, readScript: ReadScript): Workflow {
  const head = checkShape(headSchema, document, []);
  const params = readAll(head.params ?? {}, ['params'], compileParam);
  const { tables = {} } = head;
  const triggers = readEach(head.on ?? [], ['on'], (trigger, path) => compileTrigger(trigger, path, params));
  const notify = [...new Set([head.notify ?? []].flat())];
  return {
    name: readName(head.name ?? defaultName, ['name']),
    ...(head.description !== undefined && { description: String(head.description) }),
    params,
    tables: readAll(tables, ['tables'], (table, path, name) => compileTable(table, path, name, tables)),
    limits: readAll(head.limits ?? {}, ['limits'], readCount),
    onFailure: head.on_failure ?? 'stop',
    ...(head.workdir !== undefined && { workdir: parseOwnValue(String(head.workdir), ['workdir']) }),
    ...(readBoolean(head.ecflow, ['ecflow']) && { ecflow: true }),
    ...(triggers.length > 0 && { triggers }),
    ...(notify.length > 0 && { notify }),
    tasks: compileTasks(head.tasks, head.defaults, readScript),
  };
}

function compileParam(param: NonNullable<HeadDocument['params']>[string], path: Path, name: string): Param {
  readName(name, path);
  const type = param.type ?? 'string';
  const compiled: Param = { type, ...(param.description !== undefined && { description: String(param.description) }) };
  if (param.default === undefined) return compiled;

  const text = String(param.default);
  if (/\{\{\s*(params|run)\./.test(text)) {
    refuse([...path, 'default'], 'a default takes no lookups', 'Put the lookup where the parameter is used.');
  }
  const { cause, remedy } = describeBadParam(name, type, text);
  return { ...compiled, default: readParam(type, text) ?? refuse([...path, 'default'], cause, remedy) };
}
