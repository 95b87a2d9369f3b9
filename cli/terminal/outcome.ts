import { groupBy } from '../../shared/collections.ts';
import { hasEnded } from '../../shared/run/events.ts';
import { listed } from '../../shared/run/listed.ts';
import type { RunFacts, RunNode, RunState } from '../../shared/run/state.ts';
import { describeTally, shownStatus, sumTallies, tallyTasks } from '../../shared/views/tally.ts';
import { abridge, formatDuration, quoteStderr } from '../../shared/views/words.ts';

const MAX_FAILURES = 20;
const MAX_SKIPS = 10;

/** The last words of `run` and `resume`. Scripts read the last line: the trace's place, or the number of errors. */
export function outcomeOf({ facts, net }: RunState, traceLocation: string): string[] {
  const nodes = [...net.nodes.values()];
  const failed = nodes.filter(({ progress }) => progress.status === 'failed');
  const skipped = nodes.filter(({ progress }) => shownStatus(progress) === 'skipped');
  const troubles = [
    ...abridge(failed, MAX_FAILURES, describeFailure),
    ...abridge([...groupBy(skipped, ({ progress }) => progress.reason)], MAX_SKIPS, describeSkips),
    ...(facts.refusal?.split('\n') ?? []),
  ];
  const opening = troubles.length > 0 ? ['', ...troubles, ''] : [];
  const totals = describeTally(sumTallies('', tallyTasks(nodes)));
  const took = formatDuration(((facts.endedUs ?? facts.lastUs) - facts.startedUs) / 1000);
  const trace = `Trace: ${traceLocation}`;
  if (facts.status === 'finished') return [...opening, `Run ${facts.run.id} finished in ${took}: ${totals}.`, trace];
  return [...opening, `After ${took}: ${totals}.`, trace, verdictOn(facts, failed.length)];
}

function verdictOn({ run, status }: RunFacts, errors: number): string {
  if (status === 'failed' && errors === 0)
    return `Run ${run.id} failed for the reason above, with 0 errors in its tasks.`;
  return `Run ${run.id} ${hasEnded(status) ? status : `is still ${status}`} with ${errors} error${errors === 1 ? '' : 's'}.`;
}

function describeSkips([reason, nodes]: [string | undefined, RunNode[]]): string {
  return `${listed(nodes.map(({ planned }) => planned.id))} ${nodes.length === 1 ? 'was' : 'were'} skipped: ${reason}`;
}

function describeFailure({ planned, progress }: RunNode): string[] {
  const tries = progress.try > 1 ? ` on try ${progress.try}` : '';
  return [`${planned.id} failed${tries}: ${progress.failure?.cause}`, ...quoteStderr(progress.failure?.stderr)];
}
