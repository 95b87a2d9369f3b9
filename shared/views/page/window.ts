/** The rows of a long list that a page has asked for. */
export interface Range {
  from: number;
  count: number;
}

export interface Window<Row> {
  from: number;
  total: number;
  rows: Row[];
}

export function windowOf<Item, Row>(
  items: readonly Item[],
  { from, count }: Range,
  rowOf: (item: Item) => Row,
): Window<Row> {
  return { from, total: items.length, rows: items.slice(from, from + count).map(rowOf) };
}

/** Whether a name holds what was typed, in any letter case. */
export function searchFor(typed = ''): (name: string) => boolean {
  const wanted = typed.trim().toLowerCase();
  return (name) => wanted === '' || name.toLowerCase().includes(wanted);
}
