import { quote } from '../closest.ts';
import { isFilePath, type Sheet } from '../graph.ts';
import { type Path, refuse } from '../refuse.ts';
import { render } from '../template.ts';
import type { TableSource, Template } from '../workflow.ts';
import { cellsOf, checkKeyCells, checkKeysDiffer, columnId, findColumn } from './columns.ts';
import { unreadTable } from './inline.ts';
import { at, type Catalog, type Column, isKnown, type Node, own, type Table } from './model.ts';
import { folderOf, under } from './paths.ts';
import { lookUpInRun } from './run-values.ts';
import { outputsOf, stageNamed } from './select.ts';
import { startsFromWorkdir } from './values.ts';

export function sheetTable(catalog: Catalog, name: string, source: TableSource & { kind: 'sheet' }): Table {
  const { file, producer } = findFile(catalog, source.path, ['tables', name, 'from']);
  const producers = producer ? [producer] : [];
  if (!isKnown(file)) return unreadTable(name, producers);
  catalog.sources.push({ table: name, path: file, ...(producer && { producer }) });
  const sheet = own(catalog.plan.sheets, name);
  if (!sheet) return unreadTable(name, producers);
  if (sheet.rows.length === 0) {
    refuse(['tables', name], `${file} has no rows`, 'Put at least one row under its header.');
  }

  const placeOf = (row: number) => `${file}:${sheet.lines[row]}`;
  const rows = { size: sheet.rows.length, columns: columnsOf(sheet, file, placeOf), placeOf };
  const path = ['tables', name, 'key'];
  const keyColumns = keyColumnsOf(rows, source.key ?? sheet.columns.filter(Boolean).slice(0, 1), name, file);
  const table = keyed({ ...rows, producers }, keyColumns);
  checkKeyCells(table, path);
  checkKeysDiffer(table, path);
  return table;
}

/** One row for each value of the key. Another column can be looked up if the rows that are merged agree on it. */
export function distinctTable(parent: Table, name: string, source: TableSource & { kind: 'distinct' }): Table {
  if (parent.awaits) return parent;
  const keys = keyColumnsOf(parent, source.key, name, `table ${source.table}`);
  const firstByKey = new Map<string, number>();
  const leaders = Array.from({ length: parent.size }, (_, row) => {
    const cells = cellsOf(keys, row);
    if (!firstByKey.has(cells)) firstByKey.set(cells, row);
    return firstByKey.get(cells) ?? row;
  });
  const firsts = [...firstByKey.values()];

  const disagreement = (column: Column) => {
    const row = leaders.findIndex((leader, other) => column.at(leader) !== column.at(other));
    if (row < 0) return undefined;
    const cells = [at(leaders, row), row].map((one) => `${quote(column.at(one))} (${parent.placeOf(one) ?? one + 1})`);
    return {
      cause: `the rows of ${quote(cellsOf(keys, row, '_'))} in table ${name} differ in ${quote(column.name)}: ${cells.join(' and ')}`,
      remedy: `Make them agree, or look it up in a task over ${source.table}.`,
    };
  };
  const narrow = (column: Column): Column => ({
    ...column,
    at: (row) => column.at(at(firsts, row)),
    flaw: () => column.flaw?.() ?? disagreement(column),
  });
  const others = parent.columns.filter((column) => !keys.includes(column)).map(narrow);
  const placeOf = (row: number) => parent.placeOf(at(firsts, row));
  const table = keyed({ size: firsts.length, columns: others, producers: parent.producers, placeOf }, keys.map(narrow));
  checkKeyCells(table, ['tables', name, 'key']);
  checkKeysDiffer(table, ['tables', name, 'key']);
  return table;
}

function findFile(catalog: Catalog, template: Template, path: Path): { file: string; producer: Node | undefined } {
  let producer: Node | undefined;
  const written = render(template, (lookup) => {
    if (lookup.from !== 'tasks') return lookUpInRun(catalog.plan, lookup, path);
    const stage = stageNamed(catalog, lookup.task, path);
    if (stage.task.each || (producer && producer.stage !== stage)) {
      refuse(path, 'a table must come from one node', 'Gather its rows into one file, in a task with no `each`.');
    }
    producer = stage.nodes[0];
    return at(outputsOf(stage, lookup.output, path), 0);
  });
  if (!isFilePath(written)) refuse(path, `${quote(written)} is not a file on the site`, 'Give the path of a sheet.');
  return { file: startsFromWorkdir(catalog, template) ? written : under(catalog.plan.folder, written), producer };
}

/** Such a cell is refused only if it is used: a stray byte in a column of remarks harms nothing. */
const UNREADABLE = /[\0\uFFFD]/;

function columnsOf({ columns, rows }: Sheet, file: string, placeOf: Table['placeOf']): Column[] {
  return columns.map((name, index) => ({
    name,
    id: columnId(name),
    folder: folderOf(file),
    at: (row) => at(rows, row)[index] ?? '',
    flaw() {
      const row = rows.findIndex((cells) => UNREADABLE.test(cells[index] ?? ''));
      if (row < 0) return undefined;
      return {
        cause: `${quote(name)} holds a NUL, or bytes that are not UTF-8 (${placeOf(row)})`,
        remedy: 'Save the sheet as "CSV UTF-8".',
      };
    },
  }));
}

function keyColumnsOf(rows: Pick<Table, 'size' | 'columns'>, names: string[], table: string, where: string): Column[] {
  const isNumbering = (name: string) => name === '#' && !rows.columns.some((column) => column.name === '#');
  const find = (name: string) => findColumn(rows, name, where, ['tables', table, 'key']);
  const within = names.filter((name) => !isNumbering(name)).map(find);
  return names.map((name) => (isNumbering(name) ? numbering(within, rows.size, table) : find(name)));
}

/** Counts from 1 among the rows that agree on `within`. The numbers of two tables have nothing to do with each other. */
function numbering(within: Column[], size: number, table: string): Column {
  const counts = new Map<string, number>();
  const numbers = Array.from({ length: size }, (_, row) => {
    const cells = cellsOf(within, row);
    const count = (counts.get(cells) ?? 0) + 1;
    counts.set(cells, count);
    return count;
  });
  return { name: '#', id: `# ${table}`, at: (row) => String(numbers[row]) };
}

function keyed(rows: Omit<Table, 'keyColumns' | 'keyAt'>, keyColumns: Column[]): Table {
  const columns = [...new Set([...keyColumns, ...rows.columns])];
  return { ...rows, columns, keyColumns, keyAt: (row) => cellsOf(keyColumns, row, '_') };
}
