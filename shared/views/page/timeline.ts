import { groupBy } from '../../collections.ts';
import type { RunState } from '../../run/state.ts';
import { queueMsOf, runMsOf, type Try } from '../history.ts';
import { criticalPath, type Lane } from './critical.ts';
import { boxNamesOf } from './dag.ts';
import { loadOf, type Period, type Span, spansOf, spansOfLoad } from './load.ts';
import { perEvent } from './memo.ts';
import type { Story, Told } from './story.ts';
import { type Range, searchFor, type Window, windowOf } from './window.ts';

/** One attempt's tries against time. */
export interface Timeline extends Window<TimelineRow> {
  attempt: number;
  by: 'nodes' | 'critical' | 'tasks';
  durationMs: number;
  /** How many tries were running and waiting, on average, in each of equal slices of the time. */
  load: { running: number[]; waiting: number[] };
  critical: { nodes: number; queueMs: number; runMs: number };
}

export interface TimelineRow {
  name: string;
  /** Only for a node. */
  status?: Try['status'];
  isCritical: boolean;
  /** For a task, the means of its nodes. */
  queueMs: number;
  runMs: number;
  spans: Span[];
}

export interface TimelineFilter {
  attempt?: number;
  by?: Timeline['by'];
  search?: string;
}

export function timelineOf({ state, story }: Told, filter: TimelineFilter, range: Range, nowUs: number): Timeline {
  const { by = 'nodes' } = filter;
  const attempt = Math.min(filter.attempt ?? Infinity, state.facts.attempt);
  const { lanes, path } = arrange(state, story, attempt);
  const tries = lanes.flatMap((lane) => lane.tries);
  const period = periodOf(story, attempt, tries, nowUs);
  const isFound = searchFor(filter.search);

  function nodeRows(): Window<TimelineRow> {
    const shown = (by === 'critical' ? [...path].reverse() : lanes).filter(({ node }) => isFound(node.planned.id));
    return windowOf(shown, range, (lane) => ({
      name: lane.node.planned.id,
      status: lane.tries.at(-1)?.status,
      isCritical: path.has(lane),
      ...timesOf([lane], nowUs),
      spans: lane.tries.flatMap((entry) => spansOf(entry, period)),
    }));
  }

  function taskRows(): Window<TimelineRow> {
    const boxNames = boxNamesOf(state);
    const groups = groupBy(lanes, ({ node }) => boxNames.get(node.planned.task.name) ?? '');
    const shown = [...groups].filter(([name]) => isFound(name));
    return windowOf(shown, range, ([name, group]) => {
      const { queueMs, runMs } = timesOf(group, nowUs);
      const all = group.flatMap((lane) => lane.tries);
      const isCritical = group.some((lane) => path.has(lane));
      const spans = spansOfLoad(loadOf(all, period));
      return { name, isCritical, queueMs: queueMs / group.length, runMs: runMs / group.length, spans };
    });
  }

  const { running, waiting } = loadOf(tries, period);
  const rounded = (values: number[]) => values.map((value) => Math.round(value * 100) / 100);
  return {
    attempt,
    by,
    durationMs: (period.toUs - period.fromUs) / 1000,
    load: { running: rounded(running), waiting: rounded(waiting) },
    critical: { nodes: path.size, ...timesOf([...path], nowUs) },
    ...(by === 'tasks' ? taskRows() : nodeRows()),
  };
}

const arrangementsOf = perEvent(() => new Map<number, { lanes: Lane[]; path: Set<Lane> }>());

/** Lanes go by their first start, and those that still wait come last. */
function arrange(state: RunState, story: Story, attempt: number) {
  const kept = arrangementsOf(state).get(attempt);
  if (kept) return kept;
  const lanes: (Lane & { startUs: number })[] = [];
  for (const [id, all] of story.tries) {
    const node = state.net.nodes.get(id);
    const tries = all.filter((entry) => entry.attempt === attempt);
    if (node && tries[0]) lanes.push({ node, tries, startUs: tries[0].startedUs ?? Number.MAX_VALUE });
  }
  lanes.sort((one, other) => one.startUs - other.startUs);
  const arrangement = { lanes, path: criticalPath(state.net, story, lanes) };
  arrangementsOf(state).set(attempt, arrangement);
  return arrangement;
}

/** The site's clock may be ahead of the log's. */
function periodOf({ attempts }: Story, attempt: number, tries: Try[], nowUs: number): Period {
  const { startedUs = nowUs, endedUs = nowUs } = attempts[attempt - 1] ?? {};
  const toUs = tries.reduce((latest, entry) => Math.max(latest, entry.endedUs ?? 0), endedUs);
  return { fromUs: startedUs, toUs: Math.max(toUs, startedUs + 1000) };
}

function timesOf(lanes: Lane[], nowUs: number): { queueMs: number; runMs: number } {
  const times = { queueMs: 0, runMs: 0 };
  for (const { tries } of lanes) {
    for (const entry of tries) {
      times.queueMs += queueMsOf(entry, nowUs) ?? 0;
      times.runMs += runMsOf(entry, nowUs) ?? 0;
    }
  }
  return times;
}
