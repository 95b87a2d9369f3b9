import type { Surroundings } from '../site.ts';
import { type Dag, dagOf } from './dag.ts';
import { type Grid, gridOf } from './grid.ts';
import { failureOf, notableOf, type Overview, overviewOf } from './overview.ts';
import { type Resources, resourcesOf } from './resources.ts';
import type { Told } from './story.ts';
import { type Timeline, timelineOf } from './timeline.ts';

/** Every part is cut short or summed up, so a report's size does not follow its run's. */
export interface Report {
  overview: Overview;
  dag: Dag;
  /** Only if it is small enough to show whole. */
  grid?: Grid;
  timelines: Timeline[];
  resources: Resources;
}

const MAX_FAILURES = 100;
const MAX_ATTEMPTS = 3;
const MAX_GRID_CELLS = 1000;
const ROWS = { from: 0, count: 200 };
const MAX_NODE_ROWS = 120;

export function reportOf(told: Told, surroundings: Surroundings): Report {
  const { state, story } = told;
  const { nowUs } = surroundings;
  const failures = notableOf(state).failed.slice(0, MAX_FAILURES).map(failureOf);
  const grid = gridOf(state, {}, ROWS);
  const isWhole = grid.tasks.length === grid.taskCount && grid.rows.length === grid.total;
  const isGridUseful = isWhole && grid.taskCount > 1 && grid.total * grid.taskCount <= MAX_GRID_CELLS;
  const busy = new Set([...story.tries.values()].flatMap((tries) => tries.map(({ attempt }) => attempt)));
  const attempts = [...busy].sort((one, other) => other - one).slice(0, MAX_ATTEMPTS);
  return {
    overview: { ...overviewOf(state, surroundings), failures },
    dag: dagOf(state),
    grid: isGridUseful ? grid : undefined,
    timelines: attempts.flatMap((attempt) => {
      const by = (rows: Timeline['by']) => timelineOf(told, { attempt, by: rows }, ROWS, nowUs);
      const nodes = by('nodes');
      return nodes.total <= MAX_NODE_ROWS ? nodes : [by('tasks'), by('critical')];
    }),
    resources: resourcesOf(told, nowUs),
  };
}
