import type { SiteHealth } from '../protocol/reports.ts';
import type { Summary } from '../run/events.ts';
import type { RunIndex } from '../services/ports.ts';
import { type Shelf, shelf } from './shelf.ts';
import type { Table } from './table.ts';

export function dynamoIndex(table: Table): RunIndex & { summaries(): Promise<Summary[]> } {
  const active = shelf<{ runId: string; activatedUs: number }>(table, 'active');
  const summaries = shelf<Summary>(table, 'run');
  return {
    activate: (runId, activatedUs) => active.put(runId, { runId, activatedUs }, activatedUs),
    active: active.all,
    retire: active.remove,
    record: (summary, sequence) => summaries.put(summary.run.id, summary, sequence),
    summaries: summaries.all,
  };
}

/** The latest heartbeat of each site. */
export function heartbeats(table: Table): Shelf<SiteHealth> {
  return shelf(table, 'site');
}
