import type { Random } from '../world/random.ts';

/** Every value holds it, so that one can be found wherever it strays. */
export const VALUE_MARK = 'VaLuE';

const AWKWARD = ['$(date)', '`date`', 'a\tb', 'a\nb', "it's", '"; exit; "', 'a\\tb', '<b>', 'é→', '{{ key }}', '-q x'];

/** A key and a cell. */
export type Row = [string, string];

export const KEYS = ['a', 'b', 'c'];

export function anyValue(random: Random): string {
  return `${VALUE_MARK}${random.pick(AWKWARD)}.`;
}

/** A row mostly has the same cell each time, so that some results can be reused. */
export function anyRows(random: Random): Row[] {
  const cellOf = (key: string) => (random.chance(0.2) ? anyValue(random) : `${VALUE_MARK} ${key}`).replace('\n', ' ');
  return random.some(KEYS).map((key) => [key, cellOf(key)]);
}

export function sheetOf(table: string, rows: Row[]): string {
  return `${table}_key,cell\n${rows.map(([key, cell]) => `${key},"${cell.replaceAll('"', '""')}"\n`).join('')}`;
}
