import { type Problem, Refusal } from '../refusal.ts';
import { quote, suggest } from './closest.ts';
import { isFilePath } from './graph.ts';
import type { Param, Workflow } from './workflow.ts';

/** Checks the given parameters against their types, and fills in the defaults. One with no value is refused, or is `unset`. */
export function bindParams(
  { params }: Workflow,
  given: Record<string, string>,
  resolvePath: (value: string, from: 'given' | 'default') => string,
  unset?: string,
): Record<string, string> {
  const names = Object.keys(params);
  const problems: Problem[] = Object.keys(given)
    .filter((name) => !Object.hasOwn(params, name))
    .map((name) => ({ cause: `the workflow has no parameter ${quote(name)}`, remedy: suggest(name, names) }));

  const bound: Record<string, string> = {};
  for (const [name, param] of Object.entries(params)) {
    const from = Object.hasOwn(given, name) ? 'given' : 'default';
    const text = from === 'given' ? given[name] : param.default;
    const value = text === undefined ? undefined : readParam(param.type, text);
    if (text === undefined && unset !== undefined) bound[name] = unset;
    else if (value === undefined)
      problems.push({ ...describeBadParam(name, param.type, text), path: ['params', name] });
    else bound[name] = param.type === 'path' && isFilePath(value) ? resolvePath(value, from) : value;
  }
  if (problems.length > 0) throw new Refusal(problems);
  return bound;
}

/** The text that commands get for a value of this type, if it is one. */
export function readParam(type: Param['type'], text: string): string | undefined {
  switch (type) {
    case 'integer':
      // A shell would read 010 as eight.
      return /^[+-]?\d{1,30}$/.test(text) ? String(BigInt(text)) : undefined;
    case 'number':
      return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text) ? text : undefined;
    case 'boolean':
      if (/^(true|yes|on|1)$/i.test(text)) return 'true';
      return /^(false|no|off|0)$/i.test(text) ? 'false' : undefined;
    default:
      return text.includes('\0') ? undefined : text;
  }
}

const EXPECTED: Record<Param['type'], string> = {
  string: 'text with no NUL character',
  path: 'a path with no NUL character',
  integer: 'a whole number, such as 20',
  number: 'a number, such as 0.5',
  boolean: 'true or false',
};

export function describeBadParam(name: string, type: Param['type'], text: string | undefined): Problem {
  if (text === undefined)
    return { cause: `the parameter ${name} has no value`, remedy: `Give it with -p ${name}=VALUE.` };
  return { cause: `the ${type} parameter ${name} cannot be ${quote(text)}`, remedy: `Give it ${EXPECTED[type]}.` };
}
