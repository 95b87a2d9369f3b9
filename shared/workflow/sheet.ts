import { Refusal } from '../refusal.ts';
import type { Sheet } from './graph.ts';
import { MAX_NODES, MAX_SHEET_BYTES } from './limits.ts';
import { tableIn } from './sheet/layout.ts';
import { type Row, readRows } from './sheet/records.ts';

/** Reads CSV, TSV or an Illumina sheet as people save them. Cells stay text, and lose only the spaces around them. */
export function readSheet(path: string, bytes: Uint8Array): Sheet {
  const refusal = (cause: string, remedy: string, line?: number) =>
    new Refusal({ place: line ? `${path}:${line}` : path, cause, remedy });
  if (bytes.length > MAX_SHEET_BYTES) throw refusal(`the sheet is over ${MAX_SHEET_BYTES / 2 ** 20} MiB`, 'Split it.');
  if (bytes.subarray(0, 4096).includes(0)) {
    throw refusal('this is not UTF-8 text; it may be a workbook, or UTF-16', 'Save it as "CSV UTF-8".');
  }

  const [header, ...below] = tableIn(readRows(path, bytes, delimiterOf(path, bytes), 2 * MAX_NODES));
  if (!header) {
    throw refusal(
      'the sheet has no header',
      'Name the columns in its first row, or under [Data] in an Illumina sheet.',
    );
  }
  const columns = header.cells.map((cell) => cell.trim());
  const rows = below.filter((row) => !isAside(row, header));
  if (below.length > MAX_NODES || (below.at(-1)?.line ?? 0) >= 2 * MAX_NODES) {
    throw refusal(`the sheet has over ${MAX_NODES} rows`, 'Split it.');
  }
  for (const { cells, line } of rows) {
    if (cells.length > header.width) {
      throw refusal(
        `this row has ${cells.length} cells, and the header on line ${header.line} has ${header.width}`,
        'Name every column, put cells that hold the separator in quotes, and leave an empty line under a title.',
        line,
      );
    }
    while (cells.length < columns.length) cells.push('');
    cells.length = columns.length;
  }
  const last = rows.at(-1);
  if (last && /^(grand )?totals?:?$/i.test(last.cells[0] ?? '') && last.cells.includes('')) {
    throw refusal(
      'the last row looks like a total, not a sample',
      'Remove it, or fill in all of its cells.',
      last.line,
    );
  }
  return { columns, rows: rows.map((row) => row.cells), lines: rows.map((row) => row.line) };
}

/** A comment, or the header again, as when sheets are joined with cat. */
function isAside({ cells }: Row, header: Row): boolean {
  if (header.cells.length === 1) return false;
  if (cells.length === 1 && /^#\s/.test(cells[0] ?? '')) return true;
  return (
    cells.length === header.cells.length &&
    cells.every((cell, index) => cell.replace(/^\uFEFF/, '') === header.cells[index])
  );
}

const DELIMITERS = [',', '\t', ';'];
const RECORDS_SAMPLED = 500;

/** The file's name is no guide. The right separator splits the header, and gives the most rows of the header's width. */
function delimiterOf(path: string, bytes: Uint8Array): string {
  const present = DELIMITERS.filter((delimiter) => bytes.includes(delimiter.charCodeAt(0)));
  if (present.every((delimiter) => delimiter === ',')) return ',';
  if (present[0] !== ',') present.unshift(',');
  const scores = present.map((delimiter) => {
    try {
      const [header, ...rows] = tableIn(readRows(path, bytes, delimiter, RECORDS_SAMPLED));
      if (!header) return -1;
      const fitting = rows.filter((row) => row.width === header.width).length;
      // Among separators that fit alike, the one that finds more columns wins.
      return header.cells.length < 2 ? fitting / (RECORDS_SAMPLED + 1) : 1 + fitting + 1 - 1 / header.cells.length;
    } catch (error) {
      if (error instanceof Refusal) return -1;
      throw error;
    }
  });
  return present[scores.indexOf(Math.max(...scores))] ?? ',';
}
