import { Refusal } from '../../shared/refusal.ts';
import type { Commit } from '../../shared/run/events.ts';
import type { Backend } from '../../shared/services/backend.ts';
import { formatTimestamp } from '../../shared/trace/timestamp.ts';
import { createEcflowWriter } from '../../shared/views/ecflow/write.ts';
import { summaryOf } from '../../shared/views/past.ts';
import { inBlocks, print } from '../terminal/print.ts';

interface ExportOptions {
  format: 'ecflow' | 'pyflow' | 'events';
  output?: string;
}

export async function exportRun(backend: Backend, runId: string, { format, output }: ExportOptions): Promise<void> {
  if (format === 'pyflow') return (await import('./pyflow.ts')).writePyflowFiles(backend, runId, output);
  if (output !== undefined) {
    throw new Refusal({
      cause: `The ${format} format is printed, so --output does not apply`,
      remedy: 'Redirect it with > FILE.',
    });
  }
  await summaryOf(backend.log, runId);
  await print(render(backend.log.read(runId, 0), format === 'ecflow' ? createEcflowWriter() : renderEvents));
}

async function* render(pages: AsyncIterable<Commit[]>, textOf: (commit: Commit) => string): AsyncIterable<string> {
  for await (const page of pages) yield* inBlocks(page, textOf);
}

/** Each event as it is stored, after its place in the log. */
function renderEvents({ format, sequence, atUs, events, summary: { attempt } }: Commit): string {
  return events
    .map(
      (event, index) =>
        `${JSON.stringify({ timestamp: formatTimestamp(atUs + index), format, sequence, attempt, ...event })}\n`,
    )
    .join('');
}
