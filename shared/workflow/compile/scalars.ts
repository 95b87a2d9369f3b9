import { quote } from '../closest.ts';
import { MAX_NAME_LENGTH } from '../limits.ts';
import { readParam } from '../params.ts';
import { type Path, refuse } from '../refuse.ts';
import type { Scalar } from '../schema.ts';
import { parseDurationMs } from '../time.ts';

export const NAME = new RegExp(`^(?!\\.\\.?$)[\\w.-]{1,${MAX_NAME_LENGTH}}$`);

/** The nearest thing to any text that can be a name. */
export function nameFrom(text: string): string {
  return text.replace(/[^\w.-]+|^\.+/g, '-').slice(0, MAX_NAME_LENGTH);
}

export function readName(value: Scalar, path: Path): string {
  const text = String(value);
  return NAME.test(text)
    ? text
    : expected(text, path, `a name of up to ${MAX_NAME_LENGTH} letters, digits, dots, dashes and underscores`);
}

export function readInteger(value: Scalar, path: Path, least: number, most = 1_000_000): number {
  const text = String(value);
  const number = /^[+-]?\d+$/.test(text) ? Number(text) : Number.NaN;
  return number >= least && number <= most ? number : expected(text, path, `a whole number from ${least} to ${most}`);
}

export function readBoolean(value: Scalar | undefined, path: Path): boolean {
  const text = String(value ?? false);
  return (readParam('boolean', text) ?? expected(text, path, 'true or false')) === 'true';
}

const UNIT_MB: Record<string, number> = { k: 2 ** -10, m: 1, g: 2 ** 10, t: 2 ** 20 };

export function readMemoryMb(value: Scalar, path: Path): number {
  const text = String(value);
  const [, amount, unit = ''] = /^(\d{1,9}(?:\.\d+)?) ?([kmgt])(?:i?b?)$/.exec(text.toLowerCase()) ?? [];
  return (
    Math.ceil(Number(amount) * (UNIT_MB[unit] ?? 0)) || expected(text, path, 'a size with its unit, as 500M or 16G')
  );
}

export function readDurationMs(value: Scalar, path: Path): number {
  // As schedulers write it. Two parts are not taken: Slurm reads them as minutes and seconds, and people as hours and minutes.
  const text = String(value).replace(/^(?:(\d+)-)?(\d+):([0-5]\d):([0-5]\d)$/, '0$1d$2h$3m$4s');
  return parseDurationMs(text) ?? expected(String(value), path, 'a duration with its unit, as 90s, 1h30m or 2d');
}

export function readTimeLimitSeconds(value: Scalar, path: Path): number {
  return Math.ceil(readDurationMs(value, path) / 1000) || expected(String(value), path, 'a duration above 0');
}

/** Text that goes to a scheduler or another tool as one argument. */
export function readArgument(value: Scalar, path: Path, form: RegExp, description: string): string {
  const text = String(value);
  return form.test(text) && !/\p{Cc}|\{\{/u.test(text) ? text : expected(text, path, description);
}

/** Reads a field that takes one value or a list of them. */
export function readEach<From, To>(value: From | From[], path: Path, read: (one: From, path: Path) => To): To[] {
  return Array.isArray(value) ? value.map((one, index) => read(one, [...path, index])) : [read(value, path)];
}

/** Reads each value of a mapping. */
export function readAll<From, To>(
  record: Record<string, From>,
  path: Path,
  read: (one: From, path: Path, name: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([name, one]) => [name, read(one, [...path, name], name)]));
}

/** Which one of some fields that exclude each other is set. */
export function oneOf<Name extends string>(record: { [Key in Name]?: unknown }, names: Name[], path: Path): Name {
  const [first, second] = names.filter((name) => record[name] !== undefined);
  if (second) refuse([...path, second], `\`${first}\` and \`${second}\` cannot go together`, 'Keep one of them.');
  return first ?? refuse(path, 'a field is missing here', `Give it one of: ${names.join(', ')}.`);
}

function expected(text: string, path: Path, description: string): never {
  const field = path.findLast((step) => typeof step === 'string');
  const cause = `${quote(text)} will not do for ${quote(String(field))}`;
  return refuse(path, cause, `Write ${description}${text.includes('{{') ? '; this field takes no lookups' : ''}.`);
}
