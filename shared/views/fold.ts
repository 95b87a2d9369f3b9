import { STATUS_ORDER, sumTallies, type TaskTally } from './tally.ts';
import { plural } from './words.ts';

/**
 * At most `max` rows. Groups fold first, innermost first, then tasks that differ only by a final number.
 * If that is not enough, the rows that most need attention stay and one row sums the rest.
 */
export function foldToFit(tallies: TaskTally[], max: number): TaskTally[] {
  let rows = tallies;
  if (rows.length <= max) return rows;
  const depth = tallies.reduce((deepest, { task }) => Math.max(deepest, task.split('.').length), 0);
  for (let kept = depth - 1; kept > 0 && rows.length > max; kept--) {
    rows = foldBy(tallies, (task) => groupOf(task, kept));
  }
  if (rows.length > max) rows = foldBy(rows, (task) => task.replace(/[_-]?(ID)?\d[\d_-]*$/, '*'));
  if (rows.length <= max) return rows;
  const shown = new Set(rows.toSorted((one, other) => urgency(one) - urgency(other)).slice(0, max - 1));
  const rest = rows.filter((row) => !shown.has(row));
  return [...rows.filter((row) => shown.has(row)), sumTallies(`(${plural(rest.length, 'other')})`, rest)];
}

function groupOf(task: string, kept: number): string {
  const parts = task.split('.');
  return parts.length > kept ? `${parts.slice(0, kept).join('.')}.*` : task;
}

function foldBy(tallies: TaskTally[], nameOf: (task: string) => string): TaskTally[] {
  const groups = new Map<string, TaskTally[]>();
  for (const tally of tallies) {
    const name = nameOf(tally.task);
    const group = groups.get(name) ?? [];
    group.push(tally);
    groups.set(name, group);
  }
  return [...groups].flatMap(([name, group]) => (group.length === 1 ? group : sumTallies(name, group)));
}

function urgency({ counts }: TaskTally): number {
  return STATUS_ORDER.findIndex((status) => counts[status]);
}
