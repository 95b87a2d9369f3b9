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
export const TRACE_HEADER = formatLine(TRACE_COLUMNS);

export function formatRow(row: TraceRow): string {
  return formatLine(TRACE_COLUMNS.map((column) => row[column]));
}

/** One line of tab-separated text. There is no quoting, so what would split a cell becomes a space. */
export function formatLine(cells: readonly Cell[]): string {
  return `${cells.map(formatCell).join('\t')}\n`;
}

function formatCell(cell: Cell): Cell {
  return typeof cell === 'string' && /[\t\r\n]/.test(cell) ? cell.replace(/[\t\r\n]/g, ' ') : cell;
}
