import { remember } from '../../collections.ts';
import { quote, suggest } from '../closest.ts';
import { MAX_NESTING } from '../limits.ts';
import { type Path, refuse } from '../refuse.ts';
import { lookupsOf } from '../template.ts';
import type { TableSource, Task, Workflow } from '../workflow.ts';
import { checkKeysDiffer } from './columns.ts';
import { checkSize, inlineTable, ONE_ROW, unreadTable } from './inline.ts';
import { at, type Catalog, type Column, own, type Table } from './model.ts';
import { distinctTable, sheetTable } from './sheet-table.ts';

/** The rows that a task runs over. Whatever produces them must have been expanded. */
export function tableOfTask(catalog: Catalog, { name, each }: Task): Table {
  if (!each) return ONE_ROW;
  const path = ['tasks', name, 'each'];
  const factors = each.map((factor) =>
    typeof factor === 'string' ? namedTable(catalog, factor, path) : inlineTable(catalog, factor, path, name),
  );
  if (factors.length === 1) return at(factors, 0);
  if (each.some((factor) => typeof factor !== 'string')) return product(factors, path);
  return remember(catalog.tables, each.join(' x '), () => product(factors, path));
}

export function namedTable(catalog: Catalog, name: string, path: Path): Table {
  return remember(catalog.tables, name, () => {
    const source = at(ancestryOf(catalog.plan.workflow, name, path), 0);
    if (source.kind === 'sheet') return sheetTable(catalog, name, source);
    if (source.kind === 'distinct') return distinctTable(namedTable(catalog, source.table, path), name, source);
    return inlineTable(catalog, source, ['tables', name]);
  });
}

/** The names of the tasks that write the tables that this one runs over. */
export function producersOf(workflow: Workflow, { name, each = [] }: Task): string[] {
  return each.flatMap((factor) => {
    const root = typeof factor === 'string' ? ancestryOf(workflow, factor, ['tasks', name, 'each']).at(-1) : factor;
    if (root?.kind !== 'sheet') return [];
    return lookupsOf(root.path).flatMap((lookup) => (lookup.from === 'tasks' ? [lookup.task] : []));
  });
}

/** A table, the one that it is taken from, and so on. */
function ancestryOf({ tables }: Workflow, name: string, path: Path): TableSource[] {
  const names = [name];
  const sources: TableSource[] = [];
  for (;;) {
    const current = at(names, sources.length);
    const source =
      own(tables, current) ??
      refuse(path, `there is no table ${quote(current)}`, suggest(current, Object.keys(tables)));
    sources.push(source);
    if (source.kind !== 'distinct') return sources;
    const from = ['tables', current, 'from'];
    if (names.includes(source.table)) {
      refuse(from, `the tables form a cycle: ${[...names, source.table].join(' -> ')}`, 'Take one from a file.');
    }
    if (names.push(source.table) > MAX_NESTING) {
      refuse(from, `tables are taken from each other more than ${MAX_NESTING} deep`, 'Take it from the first one.');
    }
  }
}

/** Every pairing of the factors' rows. The last factor changes fastest. */
function product(factors: Table[], path: Path): Table {
  const producers = [...new Set(factors.flatMap((factor) => factor.producers))];
  const unread = factors.find((factor) => factor.awaits);
  if (unread?.awaits) return unreadTable(unread.awaits, producers);
  const size = factors.reduce((rows, factor) => rows * factor.size, 1);
  checkSize(size, path);

  const parts = factors.map((factor, index) => {
    const stride = factors.slice(index + 1).reduce((rows, later) => rows * later.size, 1);
    const rowOf = (row: number) => Math.floor(row / stride) % factor.size;
    const widen = (column: Column): Column => ({ ...column, at: (row) => column.at(rowOf(row)) });
    return { factor, rowOf, columns: factor.columns.map(widen), keyColumns: factor.keyColumns.map(widen) };
  });
  const keyColumns = parts.flatMap((part) => part.keyColumns);
  const twice = keyColumns.find((column, index) => keyColumns.findIndex(({ id }) => id === column.id) < index);
  if (twice) {
    refuse(path, `two tables of the product have the key column ${quote(twice.name)}`, 'Drop one, or rename it.');
  }
  const table: Table = {
    size,
    columns: parts.flatMap((part) => part.columns),
    keyColumns,
    producers,
    keyAt: (row) => parts.map(({ factor, rowOf }) => factor.keyAt(rowOf(row))).join('_'),
    placeOf: (row) => parts.map(({ factor, rowOf }) => factor.placeOf(rowOf(row))).find(Boolean),
  };
  // `a_b` with `c` collides with `a` with `b_c`, which takes underscores in two factors.
  if (factors.filter(hasUnderscore).length > 1) checkKeysDiffer(table, path);
  return table;
}

function hasUnderscore({ size, keyAt }: Table): boolean {
  for (let row = 0; row < size; row++) if (keyAt(row).includes('_')) return true;
  return false;
}
