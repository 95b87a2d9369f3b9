import { groupBy } from '../collections.ts';
import { STATUS_ORDER, sumTallies, type TaskTally } from './tally.ts';
import { plural } from './words.ts';

/** At most `max` rows. If folding is not enough, the rows that most need attention stay and one row sums the rest. */
export function foldToFit(tallies: TaskTally[], max: number): TaskTally[] {
  let rows = tallies;
  for (const nameOf of foldings(tallies)) {
    if (rows.length <= max) return rows;
    rows = [...groupBy(tallies, nameOf)].flatMap(([name, group]) =>
      group.length > 1 ? sumTallies(name, group) : group,
    );
  }
  if (rows.length <= max) return rows;
  const shown = new Set(rows.toSorted((one, other) => urgency(one) - urgency(other)).slice(0, max - 1));
  const rest = rows.filter((row) => !shown.has(row));
  return [...rows.filter((row) => shown.has(row)), sumTallies(`(${plural(rest.length, 'other')})`, rest)];
}

type Named = { task: string };

/** Ever coarser ways to name tasks together: those that differ only by a final number, then groups, innermost first. */
export function* foldings(tasks: readonly Named[]): Iterable<(named: Named) => string> {
  const unnumbered = ({ task }: Named) => task.replace(/[_-]?(ID)?\d[\d_-]*$/, '*');
  yield unnumbered;
  const depth = tasks.reduce((deepest, { task }) => Math.max(deepest, task.split('.').length), 0);
  for (let kept = depth - 1; kept > 0; kept--) {
    yield (named) => {
      const parts = named.task.split('.');
      return parts.length > kept ? `${parts.slice(0, kept).join('.')}.*` : unnumbered(named);
    };
  }
}

function urgency({ counts }: TaskTally): number {
  return STATUS_ORDER.findIndex((status) => counts[status]);
}
