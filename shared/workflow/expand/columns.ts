import { quote, suggest } from '../closest.ts';
import { MAX_KEY_LENGTH } from '../limits.ts';
import { type Path, refuse } from '../refuse.ts';
import { at, type Column, type Table } from './model.ts';

/** Headers are typed by hand, so `Sample ID` and `SampleID` answer to `sample_id`. */
export function columnId(name: string): string {
  return name.toLowerCase().replace(/[\s_-]+/g, '');
}

export function findColumn(table: Pick<Table, 'columns'>, name: string, where: string, path: Path): Column {
  const id = columnId(name);
  const alike = table.columns.filter((column) => columnId(column.name) === id);
  const [column, second] = alike.length > 1 ? preferExact(alike, name) : alike;
  if (!column) {
    const names = table.columns.map((other) => other.name).filter(Boolean);
    refuse(path, `${where} has no column ${quote(name)}`, suggest(name, names));
  }
  if (second) refuse(path, `${where} has two columns called ${quote(name)}`, 'Rename one of them.');
  const flaw = column.flaw?.();
  return flaw ? refuse(path, flaw.cause, flaw.remedy) : column;
}

function preferExact(columns: Column[], name: string): Column[] {
  const exact = columns.filter((column) => column.name === name);
  return exact.length > 0 ? exact : columns;
}

/** A row's cells in these columns as one text, which no other cells give. */
export function cellsOf(columns: readonly Column[], row: number, separator = '\0'): string {
  let text = columns[0]?.at(row) ?? '';
  for (let index = 1; index < columns.length; index++) text += separator + at(columns, index).at(row);
  return text;
}

type Rows = Pick<Table, 'size' | 'keyColumns' | 'placeOf'>;

const LEAVES_FOLDER = /^\.\.?$|\//;
const NOT_ONE_LINE = /[^\P{Cc}\t]|[\u2028\u2029]/u;

export function checkKeyCells({ size, keyColumns, placeOf }: Rows, path: Path): void {
  for (const column of keyColumns) {
    for (let row = 0; row < size; row++) {
      const cell = column.at(row);
      const fault = faultOfKey(cell);
      if (!fault) continue;
      const place = placeOf(row);
      refuse(
        path,
        `the key ${quote(cell)} in column ${quote(column.name)}${place ? ` (${place})` : ''} ${fault}`,
        'A key names nodes and files. Change the value, or key the table by another column or by "#", the row number.',
      );
    }
  }
}

function faultOfKey(cell: string): string | undefined {
  if (cell === '') return 'is empty';
  if (cell.length > MAX_KEY_LENGTH) return `is longer than ${MAX_KEY_LENGTH} characters`;
  if (LEAVES_FOLDER.test(cell)) return 'could lead out of a folder';
  return NOT_ONE_LINE.test(cell) ? 'is not one line of text' : undefined;
}

export function checkKeysDiffer({ size, keyColumns, placeOf }: Rows, path: Path): void {
  const seen = new Set<string>();
  const keyAt = (row: number) => cellsOf(keyColumns, row, '_');
  for (let row = 0; row < size; row++) {
    if (seen.add(keyAt(row)).size > row) continue;
    const first = [...seen].indexOf(keyAt(row));
    const numbered = [...keyColumns.map((column) => column.name), '"#"'].join(', ');
    refuse(
      path,
      `two rows have the key ${quote(keyAt(row))}${placeOf(row) ? ` (${placeOf(first)} and ${placeOf(row)})` : ''}`,
      `Change or remove one.${placeOf(row) ? ` To keep both, add a column to the key or number them: key: [${numbered}].` : ''}`,
    );
  }
}
