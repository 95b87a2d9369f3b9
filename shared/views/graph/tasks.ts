import { groupBy } from '../../collections.ts';
import type { RunState } from '../../run/state.ts';
import type { PlannedNeed, PlannedNode } from '../../workflow/graph.ts';
import type { Until } from '../../workflow/workflow.ts';
import { foldings } from '../fold.ts';
import { describeCounts, sumTallies, type TaskTally, tallyTasks } from '../tally.ts';
import { formatCount, plural } from '../words.ts';

/** The DAG by task, with each scatter as one box. */
export interface TaskGraph {
  /** Each after all that it needs, unless folded. A file's boxes have no `counts`. */
  boxes: Box[];
  edges: Edge[];
}

export interface Box extends TaskTally {
  /** The tasks that it stands for, when several are folded into one. */
  members?: string[];
}

export interface Edge {
  from: string;
  to: string;
  /** None for a plain need. Otherwise the signal's name, `optional`, `any` or `adds`. */
  label?: string;
}

export function planGraphOf(nodes: readonly PlannedNode[]): TaskGraph {
  const boxes = [...groupBy(nodes, ({ task }) => task.name)].map(([task, members]) => ({
    task,
    total: members.length,
    counts: {},
    reused: 0,
    awaitsTable: members[0]?.awaitsTable,
  }));
  return { boxes, edges: edgesOf(nodes) };
}

export function runGraphOf({ net }: RunState): TaskGraph {
  const nodes = [...net.nodes.values()];
  const additions = nodes.flatMap(({ planned, adder }) =>
    adder ? { from: adder.planned.task.name, to: planned.task.name, label: 'adds' } : [],
  );
  return { boxes: tallyTasks(nodes), edges: distinct([...edgesOf(nodes.map(({ planned }) => planned)), ...additions]) };
}

/** What a box says under its name: its width, and in a run, its counts. */
export function captionOf({ total, counts, awaitsTable, members }: Box): string {
  if (awaitsTable) return `each of ${awaitsTable}`;
  const described = describeCounts(counts);
  if (total === 1) return described.slice('1 '.length);
  return described || (members ? plural(members.length, 'task') : `${formatCount(total)} nodes`);
}

/** What a layout can place in a moment, and people can still read. */
const MAX_BOXES = 80;
const MAX_EDGES = 240;
const LAST_RESORT_BOXES = 30;

/** Folds tasks that are named alike, and at last runs of neighbours, until the graph is small enough to draw. */
export function foldGraph(graph: TaskGraph): TaskGraph {
  const fits = ({ boxes, edges }: TaskGraph) => boxes.length <= MAX_BOXES && edges.length <= MAX_EDGES;
  if (fits(graph)) return graph;
  for (const nameOf of foldings(graph.boxes)) {
    const folded = merge(graph, groupBy(graph.boxes, nameOf));
    if (fits(folded)) return folded;
  }
  const size = Math.ceil(graph.boxes.length / LAST_RESORT_BOXES);
  const runs = Array.from({ length: Math.ceil(graph.boxes.length / size) }, (_, index) =>
    graph.boxes.slice(index * size, (index + 1) * size),
  );
  return merge(graph, new Map(runs.map((run) => [`${run[0]?.task} … ${run.at(-1)?.task}`, run])));
}

function merge({ edges }: TaskGraph, groups: Map<string, Box[]>): TaskGraph {
  const boxes = [...groups].flatMap(([name, group]): Box | Box[] =>
    group.length > 1 ? { ...sumTallies(name, group), members: group.map(({ task }) => task) } : group,
  );
  const homes = new Map(boxes.flatMap(({ task, members = [] }) => members.map((member) => [member, task])));
  const moved = edges.map(({ from, to, label }) => ({ from: homes.get(from) ?? from, to: homes.get(to) ?? to, label }));
  return { boxes, edges: distinct(moved) };
}

/** Nodes that ask the same share one need, so each is looked at once for each task. */
function edgesOf(nodes: readonly PlannedNode[]): Edge[] {
  return [...groupBy(nodes, ({ task }) => task.name)].flatMap(([to, members]) =>
    distinct([...new Set(members.flatMap(({ needs }) => needs))].flatMap((need) => edgesFor(need, to))),
  );
}

function edgesFor(need: PlannedNeed, to: string, label?: string): Edge[] {
  if (need.kind === 'any') return need.needs.flatMap((alternative) => edgesFor(alternative, to, 'any'));
  if (need.kind !== 'nodes') return [];
  const sources = new Set(need.nodes.map(({ task }) => task.name));
  return [...sources].map((from) => ({ from, to, label: labelOf(need.until) ?? label }));
}

function labelOf(until: Until): string | undefined {
  if (until.kind === 'done') return undefined;
  return until.kind === 'ended' ? 'optional' : until.name;
}

/** One edge for each pair of tasks. A plain need says most, so it wins. */
function distinct(edges: Edge[]): Edge[] {
  const pairs = new Map<string, Edge>();
  for (const edge of edges) {
    const pair = `${edge.from}\n${edge.to}`;
    if (edge.from !== edge.to && (!edge.label || !pairs.has(pair))) pairs.set(pair, edge);
  }
  return [...pairs.values()];
}
