import type { NodeStatus } from '../run/events.ts';
import type { Progress, RunNode } from '../run/state.ts';
import { formatCount } from './words.ts';

/** The log calls a node that `when` turned off skipped. People should not take it for one that could not run. */
export type ShownStatus = NodeStatus | 'off';

export type Counts = Partial<Record<ShownStatus, number>>;

export interface TaskTally {
  task: string;
  total: number;
  /** A status that no node has is left out. */
  counts: Counts;
  /** How many of the done ones are results from before. */
  reused: number;
  /** Its width is not known until this table is read. */
  awaitsTable?: string;
  /** The meters and labels of its first running node that has any. */
  signals?: string;
}

/** Each task after all that it needs. */
export function tallyTasks(nodes: Iterable<RunNode>): TaskTally[] {
  const tallies = new Map<string, TaskTally>();
  for (const { planned, progress } of nodes) {
    const task = planned.task.name;
    let tally = tallies.get(task);
    if (!tally) {
      tally = { task, total: 0, counts: {}, reused: 0, awaitsTable: planned.awaitsTable };
      tallies.set(task, tally);
    }
    const status = shownStatus(progress);
    tally.total++;
    tally.counts[status] = (tally.counts[status] ?? 0) + 1;
    if (status === 'done' && progress.reused) tally.reused++;
    if (status === 'running') tally.signals ||= describeSignals(progress) || undefined;
  }
  return [...tallies.values()];
}

export function sumTallies(task: string, tallies: readonly TaskTally[]): TaskTally {
  const sum: TaskTally = { task, total: 0, counts: {}, reused: 0 };
  for (const tally of tallies) {
    sum.total += tally.total;
    sum.reused += tally.reused;
    for (const status of STATUS_ORDER) {
      const count = tally.counts[status];
      if (count) sum.counts[status] = (sum.counts[status] ?? 0) + count;
    }
  }
  return sum;
}

export function shownStatus(progress: Progress): ShownStatus {
  return progress.status === 'skipped' && progress.work?.off ? 'off' : progress.status;
}

/** What most needs attention comes first. */
export const STATUS_ORDER: readonly ShownStatus[] = [
  'failed',
  'stopping',
  'stopped',
  'running',
  'submitted',
  'ready',
  'skipped',
  'pending',
  'done',
  'off',
];

/** A node that is held waits for a person, as a failed one does. */
export function urgencyOf({ progress }: RunNode): number {
  return progress.hold ? 0 : STATUS_ORDER.indexOf(shownStatus(progress));
}

export function byUrgency(one: RunNode, other: RunNode): number {
  return urgencyOf(one) - urgencyOf(other);
}

/** `1 failed, 2 running, 30 done`. */
export function describeCounts(counts: Counts, statuses = STATUS_ORDER): string {
  return statuses.flatMap((status) => (counts[status] ? `${formatCount(counts[status])} ${status}` : [])).join(', ');
}

/** `1 failed, 30 done (12 reused)`. */
export function describeTally({ counts, reused }: TaskTally): string {
  const described = describeCounts(counts) || 'no nodes';
  return reused > 0 ? described.replace(' done', ` done (${formatCount(reused)} reused)`) : described;
}

export function countOf(counts: Counts, statuses = STATUS_ORDER): number {
  return statuses.reduce((sum, status) => sum + (counts[status] ?? 0), 0);
}

/** `hour=12, phase: spin-up`. */
export function describeSignals({ signals }: Progress): string {
  if (!signals) return '';
  const { meters, labels } = signals;
  return [
    ...meters.map(({ name, value }) => `${name}=${value}`),
    ...labels.map(({ name, text }) => `${name}: ${text}`),
  ].join(', ');
}
