import { CsvError, parse } from 'csv-parse/sync';
import { Refusal } from '../../refusal.ts';

/** A row with something in it, less the empty cells at its end. */
export interface Row {
  cells: string[];
  line: number;
  /** How many cells were written, empty ones included. */
  width: number;
}

export function readRows(path: string, bytes: Uint8Array, delimiter: string, maxRecords?: number): Row[] {
  const rows: Row[] = [];
  let line = 1;
  for (const cells of readRecords(path, bytes, delimiter, maxRecords)) {
    const width = cells.length;
    while (cells.at(-1) === '') cells.pop();
    if (cells.length > 0 && !isFence(cells)) rows.push({ cells, line, width });
    line++;
    for (const cell of cells) if (cell.includes('\n')) line += cell.split('\n').length - 1;
  }
  return rows;
}

/** What is left around a table that was copied from Markdown. */
function isFence(cells: string[]): boolean {
  return cells.length === 1 && /^```\w*$/.test(cells[0] ?? '');
}

function readRecords(path: string, bytes: Uint8Array, delimiter: string, to: number | undefined): string[][] {
  try {
    return parse(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), {
      bom: true,
      delimiter,
      record_delimiter: ['\r\n', '\n', '\r'],
      relax_column_count: true,
      relax_quotes: true,
      trim: true,
      ...(to && { to }),
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const isOpen = error.code === 'CSV_QUOTE_NOT_CLOSED';
    throw new Refusal({
      place: `${path}:${isOpen ? Number(error.records) + 1 : error.lines}`,
      cause: isOpen ? 'a quote is opened and never closed' : 'there is text after a closing quote',
      remedy: 'Put the whole cell in quotes, and double each quote inside it.',
    });
  }
}
