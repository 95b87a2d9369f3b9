/** The first eleven are those of gobrave's run trace, in its order. To add one, declare it last and set it. */
export const TRACE_COLUMNS = [
  'timestamp',
  'level',
  'event',
  'analysis_node_id',
  'node_id',
  'node_name',
  'status',
  'sample_id',
  'script_id',
  'rerun_reason',
  'error',
  'try',
  'job_id',
  'host',
  'cpus',
  'exit_code',
  'observed_at',
  'name',
  'value',
  'wall_ms',
  'cpu_ms',
  'peak_memory_mb',
] as const;

export type TraceColumn = (typeof TRACE_COLUMNS)[number];

export type Level = 'DEBUG' | 'INFO' | 'WARN' | 'ERROR';

export type Cell = string | number | undefined;

export type TraceRow = Partial<Record<TraceColumn, Cell>> & { level: Level };

/** The first line of every trace, with its line feed. */
export const TRACE_HEADER = `${TRACE_COLUMNS.join('\t')}\n`;

const BLANK = TRACE_COLUMNS.map((): Cell => undefined);
const PLACES = Object.fromEntries(TRACE_COLUMNS.map((column, index) => [column, index])) as Record<TraceColumn, number>;

export function formatRow(row: TraceRow): string {
  return formatLine(cellsOf(row));
}

/** In column order. Most cells are unset, so it goes by those that are there. */
export function cellsOf(row: TraceRow): Cell[] {
  const cells = BLANK.slice();
  let column: TraceColumn;
  for (column in row) cells[PLACES[column]] = row[column];
  return cells;
}

const TABS = Array.from({ length: TRACE_COLUMNS.length }, (_, count) => '\t'.repeat(count));
const SPLITTING = /[\t\r\n]/;

/**
 * One line of tab-separated text. There is no quoting, so what would split a cell becomes a space.
 * It steps over empty cells, for which `join` would pay as much as for full ones.
 */
export function formatLine(cells: readonly Cell[]): string {
  let line = '';
  let reached = 0;
  for (let index = 0; index < cells.length; index++) {
    const cell = cells[index];
    if (cell === undefined || cell === '') continue;
    line +=
      tabs(index - reached) +
      (typeof cell === 'string' && SPLITTING.test(cell) ? cell.split(SPLITTING).join(' ') : cell);
    reached = index;
  }
  return `${line}${tabs(cells.length - 1 - reached)}\n`;
}

function tabs(count: number): string {
  return TABS[count] ?? '\t'.repeat(count);
}
