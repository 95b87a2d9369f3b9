import type { RunNode, RunState } from '../../run/state.ts';
import { type Counts, type ShownStatus, shownStatus, tallyTasks } from '../tally.ts';
import { boxNamesOf } from './dag.ts';
import { perShape } from './memo.ts';
import { type Range, searchFor, type Window, windowOf } from './window.ts';

/** A row for each value of one key column, such as `sample`, and a column for each task that has it in its key. */
export interface Grid extends Window<GridRow> {
  /** The key columns to choose from, the one that most tasks share first. */
  axes: string[];
  axis?: string;
  /** The first of them, and how many there are. */
  tasks: string[];
  taskCount: number;
}

export interface GridRow {
  key: string;
  cells: GridCell[];
}

/** A few nodes are shown one by one, and more as counts. */
export type GridCell = { task: string } & (
  | { nodes: { id: string; status: ShownStatus }[] }
  | { counts: Counts; box?: string }
);

export interface GridFilter {
  axis?: string;
  search?: string;
  /** Only the rows that have a node of this status. */
  status?: string;
}

interface Axis {
  name: string;
  tasks: Set<string>;
  rows: Map<string, RunNode[]>;
}

const MAX_SHOWN_IN_CELL = 6;
const MAX_TASKS = 60;

export function gridOf(state: RunState, { axis: name, search, status }: GridFilter, range: Range): Grid {
  const axes = axesOf(state);
  const axis = axes.find((candidate) => candidate.name === name) ?? axes[0];
  const tasks = [...(axis?.tasks ?? [])].slice(0, MAX_TASKS);
  const isFound = searchFor(search);
  const hasStatus = ({ progress }: RunNode) => shownStatus(progress) === status;
  const rows = [...(axis?.rows ?? [])].filter(([key, nodes]) => isFound(key) && (!status || nodes.some(hasStatus)));
  return {
    axes: axes.map((candidate) => candidate.name),
    axis: axis?.name,
    tasks,
    taskCount: axis?.tasks.size ?? 0,
    ...windowOf(rows, range, ([key, nodes]) => ({
      key,
      cells: tasks.map((task) => cellOf(state, task, nodes)),
    })),
  };
}

function cellOf(state: RunState, task: string, row: RunNode[]): GridCell {
  const nodes = row.filter(({ planned }) => planned.task.name === task);
  if (nodes.length > MAX_SHOWN_IN_CELL) {
    return { task, counts: tallyTasks(nodes)[0]?.counts ?? {}, box: boxNamesOf(state).get(task) };
  }
  return { task, nodes: nodes.map(({ planned, progress }) => ({ id: planned.id, status: shownStatus(progress) })) };
}

const axesOf = perShape(({ net }): Axis[] => {
  const axes = new Map<string, Axis>();
  for (const node of net.nodes.values()) {
    for (const { column, value } of net.graph.keyCellsOf(node.planned)) {
      const axis = axes.get(column) ?? { name: column, tasks: new Set(), rows: new Map() };
      axes.set(column, axis);
      axis.tasks.add(node.planned.task.name);
      const row = axis.rows.get(value);
      if (row) row.push(node);
      else axis.rows.set(value, [node]);
    }
  }
  return [...axes.values()].sort((one, other) => other.tasks.size - one.tasks.size);
});
