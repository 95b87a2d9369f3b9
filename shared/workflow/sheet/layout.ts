import type { Row } from './records.ts';

const ROWS_COMPARED = 100;

/** The rows of the table itself, header first: without titles above it, or the other sections of an Illumina sheet. */
export function tableIn(rows: Row[]): Row[] {
  const firstSection = rows.slice(0, 10).findIndex((row) => /^(header|.*data)$/i.test(sectionOf(row) ?? ''));
  if (firstSection >= 0) return dataSection(rows);
  const header = rows
    .slice(0, ROWS_COMPARED)
    .findIndex((row, index) => !isTitle(row, rows.slice(index + 1, index + ROWS_COMPARED)));
  return rows.slice(Math.max(header, 0));
}

function sectionOf({ cells }: Row): string | undefined {
  return cells.length === 1 ? /^\[(\w+)\]$/.exec(cells[0] ?? '')?.[1] : undefined;
}

/** Version 2 sheets have a data section for each program, and BCL Convert's lists the samples that were sequenced. */
function dataSection(rows: Row[]): Row[] {
  const find = (name: RegExp) => rows.findIndex((row) => name.test(sectionOf(row) ?? ''));
  const start = [/^data$/i, /^bclconvert_data$/i, /_data$/i].map(find).find((index) => index >= 0);
  if (start === undefined) return [];
  const end = rows.findIndex((row, index) => index > start && sectionOf(row) !== undefined);
  return rows.slice(start + 1, end < 0 ? undefined : end);
}

/**
 * A title is narrower than the table under it. A header with a name or two missing is too, and to take that for a title
 * would lose the first sample, so a row of several cells needs another sign.
 */
function isTitle({ cells, line, width }: Row, below: Row[]): boolean {
  const [next] = below;
  if (!next) return false;
  const first = cells[0] ?? '';
  const filled = cells.filter(Boolean).length;
  const isNote = /^#\s|:$|^sep=/.test(first);
  const wider = below.filter((row) => row.cells.length > cells.length).length;
  if (wider * 2 < below.length && !below.every((row) => row.width > cells.length)) {
    // A sheet of one column: only the wording can tell.
    return cells.length === 1 && below.length > 1 && (isNote || first.split(' ').length > 2);
  }
  if (wider === 0) return false;
  // One word may as well head a single column, some of whose cells hold the separator.
  const isLoneWord = width === 1 && /^\w+$/.test(first) && next.line === line + 1;
  if (isLoneWord) return below.length > 1 && below.every((row) => row.width > 1);
  const widest = Math.max(...below.map((row) => row.cells.length));
  return filled === 1 || isNote || next.line > line + 1 || filled * 2 <= widest;
}
