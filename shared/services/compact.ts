import type { Commit } from '../run/events.ts';
import { renderRows } from '../trace/rows.ts';
import { TRACE_HEADER } from '../trace/schema.ts';
import type { LogReader, TracePosition, Traces } from './ports.ts';

export interface CompactPorts {
  log: LogReader;
  traces: Traces;
}

/** How much is rendered before it is written. It bounds memory, and is above S3's least part size. */
const CHUNK_LENGTH = 32 * 1024 * 1024;
const MAX_CONFLICTS = 10;

/**
 * Brings a run's traces up to its log. Any number of these may run at once: each write is conditional, so a trace
 * never goes backwards. With `rebuild`, it looks at every attempt, even behind one that has a trace.
 */
export async function compact(ports: CompactPorts, runId: string, { rebuild = false } = {}): Promise<void> {
  const last = await ports.log.last(runId);
  if (!last) return;
  for (let conflicts = 0; (await extendTraces(ports, runId, last, rebuild)) === 'conflict'; conflicts++) {
    if (conflicts >= MAX_CONFLICTS) throw new Error(`Others kept writing the trace of run "${runId}". Try again.`);
  }
  await ports.traces.publish(runId, last.summary.attempt);
}

/** Attempts are written in order, so the latest one with a trace is the only one that can be half done. */
async function extendTraces(
  { log, traces }: CompactPorts,
  runId: string,
  last: Pick<Commit, 'sequence' | 'summary'>,
  rebuild: boolean,
): Promise<'written' | 'conflict'> {
  let attempt = last.summary.attempt + 1;
  let from: TracePosition | undefined;
  while (!rebuild && !from && --attempt > 0) from = await traces.position(runId, attempt);
  if (from && from.sequence >= last.sequence) return 'written';

  let text = '';
  let sequence = from?.sequence ?? 0;
  const flush = async (): Promise<boolean> => {
    if (sequence <= (from?.sequence ?? 0)) return true;
    const rows = { text: from ? text : TRACE_HEADER + text, sequence };
    text = '';
    return (await traces.extend(runId, attempt, rows, from)) === 'written';
  };
  if (!from) attempt = 0;
  for await (const commits of log.read(runId, sequence)) {
    for (const commit of commits) {
      if (commit.summary.attempt !== attempt || text.length >= CHUNK_LENGTH) {
        const wasSame = commit.summary.attempt === attempt;
        if (!(await flush())) return 'conflict';
        attempt = commit.summary.attempt;
        from = await traces.position(runId, attempt);
        if (wasSame && !from) return 'conflict';
      }
      if (commit.sequence > (from?.sequence ?? 0)) text += renderRows(commit);
      sequence = commit.sequence;
    }
  }
  return (await flush()) ? 'written' : 'conflict';
}
