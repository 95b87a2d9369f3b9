import { safeLine } from './safe.ts';

/** One long cell must not push every other row's cells off the screen. */
const MAX_PADDED_WIDTH = 60;

/** Columns two spaces apart. */
export function alignColumns(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map(safeLine));
  const widths = (cells[0] ?? []).map((_, column) =>
    Math.min(
      MAX_PADDED_WIDTH,
      cells.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
    ),
  );
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}
