/** Far above any array of ours. Another program's array may be wider, and need not be spelled out. */
const MAX_INDEX = 100_000;

/** Reads `3,4,14-20:2`. */
export function parseRanges(text: string): number[] {
  return text.split(',').flatMap((range) => {
    const [, from, to = from, by = '1'] = /^(\d+)(?:-(\d+)(?::([1-9]\d*))?)?$/.exec(range) ?? [];
    if (!from) throw new Error(`"${text}" is not a list of array indexes`);
    const [first, last, step] = [Number(from), Math.min(Number(to), MAX_INDEX), Number(by)];
    return Array.from({ length: Math.floor((last - first) / step) + 1 }, (_, place) => first + place * step);
  });
}

/** The shortest list of ranges, such as `3` and `5-7`, that holds these indexes. */
export function formatRanges(indexes: number[]): string[] {
  const ranges: [first: number, last: number][] = [];
  for (const index of indexes.toSorted((a, b) => a - b)) {
    const range = ranges.at(-1);
    if (range && index <= range[1] + 1) range[1] = index;
    else ranges.push([index, index]);
  }
  return ranges.map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`));
}
