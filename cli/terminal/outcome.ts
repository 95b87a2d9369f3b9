import { hasEnded } from '../../shared/run/events.ts';
import type { RunNode, RunState } from '../../shared/run/state.ts';
import { describeCounts, shownStatus, sumTallies, tallyTasks } from '../../shared/views/tally.ts';
import { abridge, formatCount, formatDuration, plural, quoteStderr } from '../../shared/views/words.ts';

const MAX_FAILURES = 20;
const MAX_SKIPS = 10;

/** The last words of `run` and `resume`. Scripts read the last line: the trace's place, or the number of errors. */
export function outcomeOf({ facts, net }: RunState, traceLocation: string): string[] {
  const nodes = [...net.nodes.values()];
  const { counts, reused } = sumTallies('', tallyTasks(nodes));
  const failed = nodes.filter(({ progress }) => progress.status === 'failed');
  const skipped = nodes.filter(({ progress }) => shownStatus(progress) === 'skipped');
  const run = facts.run.id;
  const totals = `${describeCounts(counts) || 'no nodes'}${reused ? ` (${formatCount(reused)} reused)` : ''}`;
  const took = formatDuration(((facts.endedUs ?? facts.lastUs) - facts.startedUs) / 1000);
  const troubles = [
    ...abridge(failed, MAX_FAILURES, describeFailure),
    ...abridge(skipped, MAX_SKIPS, ({ planned, progress }) => `${planned.id} was skipped: ${progress.reason}`),
    ...(facts.refusal?.split('\n') ?? []),
  ];
  const trace = `Trace: ${traceLocation}`;
  const opening = troubles.length > 0 ? ['', ...troubles, ''] : [];
  if (facts.status === 'finished') return [...opening, `Run ${run} finished in ${took}: ${totals}.`, trace];
  const verdict = hasEnded(facts.status) ? facts.status : `is still ${facts.status}`;
  return [
    ...opening,
    `After ${took}: ${totals}.`,
    trace,
    `Run ${run} ${verdict} with ${plural(failed.length, 'error').replaceAll(',', '')}.`,
  ];
}

function describeFailure({ planned, progress }: RunNode): string[] {
  const tries = progress.try > 1 ? ` on try ${progress.try}` : '';
  return [`${planned.id} failed${tries}: ${progress.failure?.cause}`, ...quoteStderr(progress.failure?.stderr)];
}
