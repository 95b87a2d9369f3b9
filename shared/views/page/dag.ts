import type { RunState } from '../../run/state.ts';
import { type Layout, layOut } from '../graph/layout.ts';
import { type Box, foldGraph, runGraphOf } from '../graph/tasks.ts';
import { sumTallies, tallyTasks } from '../tally.ts';
import { formatCount } from '../words.ts';
import { perEvent, perShape } from './memo.ts';

export interface Dag extends Omit<Layout, 'boxes'> {
  /** `node` is the only node of a box that has one. */
  boxes: (Omit<Layout['boxes'][number], 'members' | 'signals'> & { node?: string })[];
}

export const talliesOf = perEvent(({ net }) => new Map(tallyTasks(net.nodes.values()).map((one) => [one.task, one])));

const graphOf = perShape((state) => foldGraph(runGraphOf(state)));

const layoutOf = perShape((state) => layOut(graphOf(state), { direction: 'LR', sizeOf }));

/** The box of each task, which the DAG, the timeline and the resources all go by. */
export const boxNamesOf = perShape(
  (state) =>
    new Map(graphOf(state).boxes.flatMap(({ task, members = [task] }) => members.map((member) => [member, task]))),
);

/** Boxes stay where they are while their counts change. */
export function dagOf(state: RunState): Dag {
  const layout = layoutOf(state);
  const tallies = talliesOf(state);
  const boxes = layout.boxes.map(({ task, members = [task], awaitsTable, x, y, width, height }) => ({
    ...sumTallies(
      task,
      members.flatMap((member) => tallies.get(member) ?? []),
    ),
    node: state.net.nodes.has(task) ? task : undefined,
    awaitsTable,
    x,
    y,
    width,
    height,
  }));
  return { ...layout, boxes };
}

const CHARACTER_WIDTH = 7.6;

function sizeOf({ task, total }: Box) {
  const characters = task.length + (total > 1 ? 2 * formatCount(total).length + 2 : 0);
  const threeCounts = 3 * (20 + String(total).length * CHARACTER_WIDTH);
  return { width: 24 + Math.round(Math.min(216, Math.max(threeCounts, characters * CHARACTER_WIDTH))), height: 60 };
}
