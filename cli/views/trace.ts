import { Refusal } from '../../shared/refusal.ts';
import type { Commit, Summary } from '../../shared/run/events.ts';
import type { Backend } from '../../shared/services/backend.ts';
import { follow } from '../../shared/services/follow.ts';
import { rowsOf } from '../../shared/trace/rows.ts';
import { type Cell, cellsOf, formatLine, formatRow, TRACE_COLUMNS, type TraceRow } from '../../shared/trace/schema.ts';
import { NEXTFLOW_COLUMNS, nextflowRows } from '../../shared/views/nextflow.ts';
import { checkAttempt, readPast, summaryOf } from '../../shared/views/past.ts';
import { describeInterruption } from '../../shared/views/site.ts';
import { inBlocks, print } from '../terminal/print.ts';

interface Extent {
  attempt?: number;
  follow?: boolean;
}

interface TraceOptions extends Extent {
  format: 'headwater' | 'nextflow';
  json?: boolean;
}

type Pages<Row> = AsyncIterable<Iterable<Row>> | Iterable<Row>[];

/** How often a follower checks that the run still has a process. */
const INTERRUPTION_CHECK_MS = 2000;

export async function showTrace(backend: Backend, runId: string, options: TraceOptions): Promise<void> {
  if (options.format === 'nextflow') return showNextflowTrace(backend, runId, options);
  if (options.json) return print(asJson(TRACE_COLUMNS, await traceRows(backend, runId, options), cellsOf));
  if (options.follow) return print(asText(TRACE_COLUMNS, await traceRows(backend, runId, options), formatRow));
  await print(await traceText(backend, runId, options.attempt));
}

/** The stored trace where the backend has one, and otherwise the same bytes from the log. */
export async function traceText(
  backend: Backend,
  runId: string,
  asked?: number,
): Promise<AsyncIterable<string | Uint8Array>> {
  const attempt = checkAttempt(await summaryOf(backend.log, runId), asked);
  const stored = await backend.storedTrace(runId, attempt);
  return stored ?? asText(TRACE_COLUMNS, await traceRows(backend, runId, { attempt }), formatRow);
}

/** An attempt's rows from the log, a page at a time. */
export async function traceRows(
  backend: Backend,
  runId: string,
  options: Extent,
): Promise<AsyncIterable<Iterable<TraceRow>>> {
  const summary = await summaryOf(backend.log, runId);
  const attempt = checkAttempt(summary, options.attempt);
  return rowsOfAttempt(commitsFor(backend, summary, attempt, options), attempt);
}

async function showNextflowTrace(backend: Backend, runId: string, options: TraceOptions): Promise<void> {
  if (options.follow) {
    throw new Refusal({
      cause: "Nextflow's rows change until each node ends, so they cannot be followed",
      remedy: 'Leave out --follow.',
    });
  }
  const rows = [nextflowRows(await readPast(backend, runId, options.attempt))];
  await print(
    options.json ? asJson(NEXTFLOW_COLUMNS, rows, (cells) => cells) : asText(NEXTFLOW_COLUMNS, rows, formatLine),
  );
}

function commitsFor(backend: Backend, summary: Summary, attempt: number, options: Extent): AsyncIterable<Commit[]> {
  if (attempt < summary.attempt) return backend.log.read(summary.run.id, 0);
  const after = summary.attemptSequence - 1;
  return options.follow ? followWhileServed(backend, summary.run.id, after) : backend.log.read(summary.run.id, after);
}

export async function* followWhileServed(backend: Backend, runId: string, after: number): AsyncIterable<Commit[]> {
  const interruption = new AbortController();
  // Not being able to find out is no reason to stop.
  const check = async () => (await backend.isInterrupted(runId).catch(() => false)) && interruption.abort();
  const timer = setInterval(check, INTERRUPTION_CHECK_MS);
  try {
    yield* follow(backend, runId, after, interruption.signal);
  } finally {
    clearInterval(timer);
  }
  if (interruption.signal.aborted) throw new Error(describeInterruption(runId));
}

async function* rowsOfAttempt(pages: AsyncIterable<Commit[]>, attempt: number): AsyncIterable<Iterable<TraceRow>> {
  for await (const page of pages) {
    yield rowsIn(page.filter(({ summary }) => summary.attempt === attempt));
    if (page.some(({ summary }) => summary.attempt > attempt)) return;
  }
}

function* rowsIn(commits: Commit[]): Iterable<TraceRow> {
  for (const commit of commits) yield* rowsOf(commit);
}

async function* asText<Row>(
  columns: readonly string[],
  pages: Pages<Row>,
  lineOf: (row: Row) => string,
): AsyncIterable<string> {
  yield formatLine(columns);
  for await (const rows of pages) yield* inBlocks(rows, lineOf);
}

/** An array with one row on each line, so that it can be read while it grows. Unset cells are left out. */
async function* asJson<Row>(
  columns: readonly string[],
  pages: Pages<Row>,
  cellsIn: (row: Row) => Cell[],
): AsyncIterable<string> {
  let count = 0;
  const objectOf = (cells: Cell[]) => Object.fromEntries(columns.map((column, index) => [column, cells[index]]));
  yield '[\n';
  for await (const rows of pages)
    yield* inBlocks(rows, (row) => `${count++ > 0 ? ',' : ' '}${JSON.stringify(objectOf(cellsIn(row)))}\n`);
  yield ']\n';
}
