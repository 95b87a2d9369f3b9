import { hasEnded, type Summary } from './events.ts';
import type { RunState } from './state.ts';

export function summaryOf(state: RunState): Summary {
  const { run, site, definition, status, attempt, attemptSequence, startedUs, endedUs, orders, heard } = state.facts;
  const { name: workflow, notify: asked } = definition.workflow;
  // Nobody is watching a run that a trigger started.
  const notify = state.facts.trigger ? [...new Set([...(asked ?? []), 'failed' as const])] : asked;
  const counts = Object.fromEntries(Object.entries(state.net.counts).filter(([, count]) => count > 0));
  const wakeUs = nextWake(state);
  return {
    run,
    site,
    workflow,
    status,
    attempt,
    attemptSequence,
    startedUs,
    endedUs,
    counts,
    wakeUs,
    orders,
    heard,
    notify,
  };
}

/** When the run next has something to decide, if nothing is heard before then. */
export function nextWake({ facts, net }: RunState): number | undefined {
  if (hasEnded(facts.status)) return undefined;
  let earliest: number | undefined;
  for (const times of [net.timers, net.deadlines]) {
    for (const timeUs of times.keys()) earliest = Math.min(timeUs, earliest ?? timeUs);
  }
  return earliest;
}
