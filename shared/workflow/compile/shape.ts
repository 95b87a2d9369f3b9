import type * as z from 'zod/mini';
import { type Problem, Refusal } from '../../refusal.ts';
import { quote, suggest } from '../closest.ts';
import type { Path } from '../refuse.ts';

/** Fields that mean nothing when they are left blank, as when all that was under them is commented out. */
const MAY_BE_BLANK = new Set('params tables limits defaults on notify needs env inputs outputs lists'.split(' '));

/** Checks a mapping against its schema, and words what is wrong. */
export function checkShape<Shape>(schema: z.ZodMiniType<Shape>, written: unknown, path: Path): Shape {
  const value = withoutBlanks(written);
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const issues = schema.safeParse(value, { error: listFields, reportInput: true }).error?.issues ?? [];
  throw new Refusal(issues.flatMap((issue) => problemsOf(issue, path)));
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function withoutBlanks(value: unknown): unknown {
  if (value === '' || value === null) return {};
  if (!isMapping(value) || !Object.values(value).includes('')) return value;
  return Object.fromEntries(Object.entries(value).filter(([name, field]) => field !== '' || !MAY_BE_BLANK.has(name)));
}

/** An issue does not say which fields there are, so they travel as its message. */
function listFields(issue: z.core.$ZodRawIssue): string {
  return issue.code === 'unrecognized_keys' ? Object.keys((issue.inst as z.ZodMiniObject).shape).join(' ') : '-';
}

const KINDS: Record<string, string> = { array: 'a list', object: 'a mapping', record: 'a mapping' };

function problemsOf(issue: z.core.$ZodIssue, parent: Path): Problem[] {
  const path = [...parent, ...(issue.path as Path)];
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => ({
      path: [...path, key],
      cause: `there is no field ${quote(key)} here`,
      remedy: suggest(key, issue.message.split(' ')),
    }));
  }
  const { input } = issue as { input?: unknown };
  if (issue.code === 'invalid_value' && typeof input === 'string') {
    return [{ path, cause: `${quote(input)} is not a choice here`, remedy: suggest(input, issue.values.map(String)) }];
  }
  // The choices of each union differ in kind, so at most one gets as far as looking inside the value.
  const entered = issue.code === 'invalid_union' && issue.errors.flat().filter((inner) => !isWrongKind(inner));
  if (entered && entered.length > 0) return entered.flatMap((inner) => problemsOf(inner, path));

  const expected = [...new Set(kindsOf(issue))].join(' or ');
  const name = path.length > 0 ? quote(String(path.findLast((step) => typeof step === 'string'))) : 'the file';
  const subject = typeof path.at(-1) === 'number' ? `an item of ${name}` : name;
  if (input === undefined) return [{ path, cause: `${subject} is missing`, remedy: `Give it ${expected}.` }];
  if (input === null)
    return [{ path, cause: `${subject} cannot be null`, remedy: `Leave it out, or give it ${expected}.` }];
  const found = Array.isArray(input) ? 'a list' : isMapping(input) ? 'a mapping' : quote(String(input));
  const hint = isMapping(input) ? ' Put text in quotes if it starts with { or holds ": ".' : '';
  return [{ path, cause: `${subject} cannot be ${found}`, remedy: `Give it ${expected}.${hint}` }];
}

function isWrongKind(issue: z.core.$ZodIssue): boolean {
  if (issue.path.length > 0) return false;
  if (issue.code === 'invalid_union') return issue.errors.flat().every(isWrongKind);
  return issue.code === 'invalid_type' || (issue.code === 'invalid_value' && typeof issue.input !== 'string');
}

function kindsOf(issue: z.core.$ZodIssue): string[] {
  if (issue.code === 'invalid_union') return issue.errors.flat().flatMap(kindsOf);
  return [(issue.code === 'invalid_type' && KINDS[issue.expected]) || 'a single value'];
}
