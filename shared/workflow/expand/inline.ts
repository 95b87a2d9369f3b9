import { quote } from '../closest.ts';
import { MAX_NODES } from '../limits.ts';
import { type Path, refuse } from '../refuse.ts';
import type { InlineTable, Template } from '../workflow.ts';
import { checkKeyCells, checkKeysDiffer, columnId } from './columns.ts';
import { at, type Catalog, type Column, isKnown, type Table, UNKNOWN } from './model.ts';
import { renderForRun } from './run-values.ts';

/** A list or a range. One that is written in place, in `each`, belongs to `owner` and shares its column with no other. */
export function inlineTable(catalog: Catalog, source: InlineTable, path: Path, owner?: string): Table {
  const fill = (template: Template) => renderForRun(catalog.plan, template, path);
  const values = (source.kind === 'list' ? source.values : [source.first, source.last, source.step]).map(fill);
  if (!values.every(isKnown)) return unreadTable(source.column, []);

  const { size, cellAt } =
    source.kind === 'list' ? { size: values.length, cellAt: (row: number) => at(values, row) } : rangeOf(values, path);
  if (size === 0) refuse(path, 'the table has no rows', 'Give it a value, or turn its tasks off with `when`.');
  const column: Column = {
    name: source.column,
    at: cellAt,
    ...(owner === undefined
      ? { id: columnId(source.column) }
      : { id: `${owner} ${source.column}`, inPlace: JSON.stringify([source.kind, values]) }),
  };
  const table = { size, columns: [column], keyColumns: [column], producers: [], keyAt: cellAt, placeOf: nowhere };
  if (source.kind === 'list') {
    checkKeyCells(table, path);
    checkKeysDiffer(table, path);
  }
  return table;
}

const nowhere = () => undefined;

/** What a task with no `each` runs over. */
export const ONE_ROW: Table = {
  size: 1,
  columns: [],
  keyColumns: [],
  producers: [],
  keyAt: () => '',
  placeOf: nowhere,
};

export function unreadTable(awaits: string, producers: Table['producers']): Table {
  return { ...ONE_ROW, producers, awaits, keyAt: () => UNKNOWN };
}

function rangeOf(bounds: string[], path: Path): { size: number; cellAt(row: number): string } {
  const bad = bounds.find((bound) => !/^-?\d{1,15}$/.test(bound));
  if (bad !== undefined) refuse(path, `${quote(bad)} is not a whole number`, 'A range is { range: [1, 10], step: 1 }.');
  const [first = 0, last = 0, step = 0] = bounds.map(Number);
  if (step === 0) refuse(path, 'the step of the range is 0', 'Give it a step of 1 or more.');
  const size = Math.floor((last - first) / step) + 1;
  if (size < 1) {
    refuse(path, `the range from ${first} to ${last} by ${step} has no rows`, 'Swap its ends, or change its step.');
  }
  checkSize(size, path);

  const width = Math.max(...bounds.slice(0, 2).map((bound) => /^-?(0\d+)$/.exec(bound)?.[1]?.length ?? 0));
  const cellAt = (row: number) => {
    const value = first + row * step;
    return (value < 0 ? '-' : '') + String(Math.abs(value)).padStart(width, '0');
  };
  return { size, cellAt };
}

export function checkSize(nodes: number, path: Path): void {
  if (nodes <= MAX_NODES) return;
  refuse(
    path,
    `this makes ${nodes.toLocaleString('en')} nodes, and the limit for a run is ${MAX_NODES.toLocaleString('en')}`,
    'Give each node more of the work, or split the run.',
  );
}
