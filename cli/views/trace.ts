import { Refusal } from '../../shared/refusal.ts';
import type { Commit, Summary } from '../../shared/run/events.ts';
import type { Backend } from '../../shared/services/backend.ts';
import { follow } from '../../shared/services/follow.ts';
import { rowsOf } from '../../shared/trace/rows.ts';
import { type Cell, formatLine, TRACE_COLUMNS } from '../../shared/trace/schema.ts';
import { NEXTFLOW_COLUMNS, nextflowRows } from '../../shared/views/nextflow.ts';
import { checkAttempt, readPast, summaryOf } from '../../shared/views/past.ts';
import { inBlocks, print } from '../terminal/print.ts';

interface TraceOptions {
  attempt?: number;
  follow?: boolean;
  format: 'headwater' | 'nextflow';
  json?: boolean;
}

/** Rows, a page at a time. */
type Pages = AsyncIterable<Iterable<Cell[]>> | Iterable<Cell[]>[];

export async function showTrace(backend: Backend, runId: string, options: TraceOptions): Promise<void> {
  const render = options.json ? asJson : asText;
  if (options.format === 'nextflow') {
    if (options.follow) {
      throw new Refusal({
        cause: "Nextflow's rows change until each node ends, so they cannot be followed",
        remedy: 'Leave out --follow.',
      });
    }
    return print(render(NEXTFLOW_COLUMNS, [nextflowRows(await readPast(backend.log, runId, options.attempt))]));
  }
  const summary = await summaryOf(backend.log, runId);
  const attempt = checkAttempt(summary, options.attempt);
  const stored = options.follow || options.json ? undefined : await backend.storedTrace(runId, attempt);
  await print(stored ?? render(TRACE_COLUMNS, rowsOfAttempt(commitsFor(backend, summary, attempt, options), attempt)));
}

function commitsFor(
  backend: Backend,
  summary: Summary,
  attempt: number,
  options: TraceOptions,
): AsyncIterable<Commit[]> {
  if (attempt < summary.attempt) return backend.log.read(summary.run.id, 0);
  const after = summary.attemptSequence - 1;
  return options.follow ? follow(backend, summary.run.id, after) : backend.log.read(summary.run.id, after);
}

async function* rowsOfAttempt(pages: AsyncIterable<Commit[]>, attempt: number): AsyncIterable<Cell[][]> {
  for await (const page of pages) {
    for (const commit of page) {
      if (commit.summary.attempt > attempt) return;
      if (commit.summary.attempt === attempt)
        yield rowsOf(commit).map((row) => TRACE_COLUMNS.map((column) => row[column]));
    }
  }
}

async function* asText(columns: readonly string[], pages: Pages): AsyncIterable<string> {
  yield formatLine(columns);
  for await (const rows of pages) yield* inBlocks(rows, formatLine);
}

/** An array with one row on each line, so that it can be read while it grows. */
async function* asJson(columns: readonly string[], pages: Pages): AsyncIterable<string> {
  let count = 0;
  const lineOf = (cells: Cell[]) =>
    JSON.stringify(Object.fromEntries(columns.map((column, index) => [column, cells[index] ?? null])));
  yield '[\n';
  for await (const rows of pages) yield* inBlocks(rows, (cells) => `${count++ > 0 ? ',' : ' '}${lineOf(cells)}\n`);
  yield ']\n';
}
