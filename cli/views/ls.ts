import { systemClock } from '../../shared/clock.ts';
import { hasEnded, type Summary } from '../../shared/run/events.ts';
import type { Backend } from '../../shared/services/backend.ts';
import { formatTimestamp } from '../../shared/trace/timestamp.ts';
import { describeAgent } from '../../shared/views/site.ts';
import { describeCounts } from '../../shared/views/tally.ts';
import { formatDuration, formatTime } from '../../shared/views/words.ts';
import { printJson, printLines } from '../terminal/print.ts';
import { alignColumns } from '../terminal/table.ts';

export async function listRuns(backend: Backend, { json }: { json?: boolean }): Promise<void> {
  const [summaries, sites] = await Promise.all([backend.list(), backend.sites()]);
  const runs = await Promise.all(
    summaries.map(async (summary) => ({
      ...summary,
      interrupted: !hasEnded(summary.status) && (await backend.isInterrupted(summary.run.id)),
    })),
  );
  if (json) {
    return printJson(
      runs.map(({ run, status, attempt, workflow, site, startedUs, endedUs, counts, interrupted }) => {
        const health = sites.find((candidate) => candidate.site === site);
        return {
          run: run.id,
          status,
          interrupted: interrupted || undefined,
          attempt,
          workflow,
          site,
          startedAt: formatTimestamp(startedUs),
          endedAt: endedUs && formatTimestamp(endedUs),
          counts,
          agent: health && {
            host: health.host,
            executor: health.executor,
            heardAt: formatTimestamp(health.heardUs),
            trouble: health.trouble,
          },
        };
      }),
    );
  }
  const nowUs = systemClock.nowUs();
  const heading = ['RUN', 'STATUS', 'ATTEMPT', 'WORKFLOW', 'STARTED', 'TIME', 'NODES'];
  const table = runs.length > 0 ? alignColumns([heading, ...runs.map((run) => rowOf(run, nowUs))]) : [];
  const notes = sites.map((health) => `Site ${health.site}: ${describeAgent(health, nowUs)}`);
  if (runs.some(({ interrupted }) => interrupted)) notes.push('"headwater resume RUN" carries an interrupted run on.');
  if (runs.length === 0) process.stderr.write('No runs yet. "headwater run FILE" starts one.\n');
  await printLines([...table, ...(table.length > 0 && notes.length > 0 ? [''] : []), ...notes]);
}

function rowOf(summary: Summary & { interrupted: boolean }, nowUs: number): string[] {
  const { run, status, interrupted, attempt, workflow, startedUs, endedUs = nowUs, counts } = summary;
  return [
    run.id,
    interrupted ? 'interrupted' : status,
    String(attempt),
    workflow,
    formatTime(startedUs),
    formatDuration((endedUs - startedUs) / 1000),
    // A summary does not tell off from skipped, but a run finishes only if none was skipped.
    describeCounts(status === 'finished' ? { done: counts.done, off: counts.skipped } : counts),
  ];
}
