import { Refusal } from '../../refusal.ts';
import { expand } from '../../workflow/expand.ts';
import type { Graph } from '../../workflow/graph.ts';
import { Journal } from '../journal.ts';
import type { Addition, Net, Progress, RunFacts, RunState } from '../state.ts';
import { wireNodes, wireWait } from './wire.ts';

/** All of a state that its net is made from. */
export interface Ground {
  facts: RunFacts;
  files: RunState['files'];
  additions: Iterable<Addition>;
  /** Of every node that the run has had. */
  progress: Map<string, Progress>;
  lastStamp: number;
}

export function graphOf(facts: Pick<RunFacts, 'run' | 'definition' | 'scheduledUs' | 'sheets'>): Graph {
  const { workflow, params, base, folder } = facts.definition;
  const { run, scheduledUs, sheets } = facts;
  return expand({ runId: run.id, workflow, params, scheduledUs, base, folder, sheets });
}

export function buildState(ground: Ground, graph = graphOf(ground.facts)): RunState {
  const { facts, files, additions, progress, lastStamp } = ground;
  const net = emptyNet(graph, lastStamp);
  const state: RunState = {
    journal: new Journal(),
    facts,
    texts: new Map(),
    sent: new Set(),
    requests: new Map(),
    additions: new Map(),
    absent: new Map(),
    files,
    net,
  };
  wireNodes(state, net.graph.nodes, progress);
  for (const id of progress.keys()) if (!net.nodes.has(id)) state.absent.set(id, progress.get(id) as Progress);
  for (const addition of additions) if (net.nodes.has(addition.by)) addTasks(state, addition);
  for (const [launch, node] of net.open) {
    for (const { ask, needs } of node.progress.open?.waits ?? []) wireWait(state, node, launch, ask, needs);
  }
  return state;
}

/** Gives a run a new graph. It costs as much as the run is large, and is for the few events that change the plan. */
export function rebuild(state: RunState, changes: Partial<Ground>): void {
  const ground: Ground = {
    facts: state.facts,
    files: state.files,
    additions: new Set(state.additions.values()),
    progress: changes.progress ?? allProgress(state),
    lastStamp: state.net.lastStamp,
    ...changes,
  };
  const built = buildState(ground, isGraphFit(state, ground.facts) ? state.net.graph : undefined);
  for (const { planned } of state.net.open.values()) {
    if (built.net.nodes.has(planned.id)) continue;
    throw new Refusal({
      cause: `"${planned.id}" has been launched, but would no longer be part of the run`,
      remedy: 'Wait for it to end, or kill it, and try again.',
    });
  }
  for (const key of ['facts', 'files', 'additions', 'absent', 'net'] as const)
    state.journal.set(state, key, built[key]);
}

export function addTasks(state: RunState, addition: Addition): void {
  const { journal, net } = state;
  const { nodes, undo } = net.graph.add(addition.tasks);
  journal.onUndo(undo);
  for (const { name } of addition.tasks) journal.put(state.additions, name, addition);
  wireNodes(state, nodes, state.absent, net.nodes.get(addition.by));
  for (const { id } of nodes) journal.put(state.absent, id, undefined);
}

export function allProgress({ absent, net }: RunState): Map<string, Progress> {
  const all = new Map(absent);
  for (const [id, node] of net.nodes) all.set(id, node.progress);
  return all;
}

/** Whether expanding those facts would only give the graph that the run has. */
function isGraphFit({ facts, additions }: RunState, { definition, sheets }: RunFacts): boolean {
  return (
    definition === facts.definition && additions.size === 0 && Object.keys({ ...facts.sheets, ...sheets }).length === 0
  );
}

function emptyNet(graph: Graph, lastStamp: number): Net {
  return {
    graph,
    nodes: new Map(),
    gates: new Map(),
    counts: { pending: 0, ready: 0, submitted: 0, running: 0, done: 0, failed: 0, skipped: 0, stopping: 0, stopped: 0 },
    lastStamp,
    open: new Map(),
    taken: new Map(),
    queues: new Map(),
    due: new Set(),
    unjudged: new Set(),
    retiring: new Set(),
    timers: new Map(),
    deadlines: new Map(),
    fileGates: new Map(),
    unwatched: new Set(),
    waits: new Map(),
  };
}
