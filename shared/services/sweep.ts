import pLimit from 'p-limit';
import type { Clock } from '../clock.ts';
import { hasEnded } from '../run/events.ts';
import { pingOf } from '../run/orders.ts';
import type { Advance } from './advance.ts';
import { type CompactPorts, compact } from './compact.ts';
import type { RunIndex, Sites } from './ports.ts';

export interface SweepPorts extends CompactPorts {
  index: RunIndex;
  sites: Sites;
  clock: Clock;
  advance: Advance;
}

/** A run is activated before its commit. No writer lives longer than Lambda's 15 minutes, so by then that is settled. */
const ACTIVATION_US = 16 * 60 * 1e6;
const RUNS_AT_ONCE = 8;

/** Mends whatever was lost, for every active run: timers, orders, reports, traces and summaries. */
export async function sweep(ports: SweepPorts): Promise<{ runId: string; error: unknown }[]> {
  const failures: { runId: string; error: unknown }[] = [];
  await pLimit(RUNS_AT_ONCE).map(await ports.index.active(), ({ runId, activatedUs }) =>
    sweepRun(ports, runId, activatedUs).catch((error) => failures.push({ runId, error })),
  );
  return failures;
}

async function sweepRun(ports: SweepPorts, runId: string, activatedUs: number): Promise<void> {
  const { log, index, sites, clock, advance } = ports;
  const isSettled = clock.nowUs() - activatedUs > ACTIVATION_US;
  const last = await log.last(runId);
  if (!last) return isSettled ? index.retire(runId, activatedUs) : undefined;

  const { summary, sequence } = last;
  // An ended run is pinged as well, for an agent that missed its last order.
  await sites.send(summary.site, pingOf(summary));
  if (summary.wakeUs !== undefined && summary.wakeUs <= clock.nowUs()) await advance(runId, { kind: 'tick' });
  await index.record(summary, sequence);
  await compact(ports, runId);
  if (hasEnded(summary.status) && (isSettled || summary.startedUs === activatedUs))
    await index.retire(runId, activatedUs);
}
