import { Refusal } from '../../refusal.ts';
import type { PlannedNeed, PlannedNode } from '../../workflow/graph.ts';
import type { Need } from '../../workflow/workflow.ts';
import { memberVerdict, verdictOf } from '../gates.ts';
import type { Gate, Progress, RunNode, RunState, Verdict } from '../state.ts';
import { lineOf, nodeOf } from './relatives.ts';
import { changeMember, countProgress, file, tally } from './update.ts';

const UNTOUCHED: Progress = { status: 'pending', try: 0, failures: 0 };
/** Shared, and never added to: the journal replaces an empty list. */
const NO_GATES: Gate[] = [];

/** Joins nodes to the net, each after those that it needs. One that the run had before takes up where it was. */
export function wireNodes(
  state: RunState,
  nodes: readonly PlannedNode[],
  past: Map<string, Progress>,
  adder?: RunNode,
): void {
  const { journal, net } = state;
  const line = adder ? lineOf(adder) : [];
  for (const planned of nodes) {
    const progress = past.get(planned.id) ?? UNTOUCHED;
    const gate = gather(state, undefined, planned.needs, line);
    const node: RunNode = { planned, progress, gate, feeds: NO_GATES, adder, brood: undefined };
    gate.owner = node;
    journal.put(net.nodes, planned.id, node);
    if (progress.open) journal.put(net.open, progress.open.launch.id, node);
    countProgress(state, node, 1);
    file(state, node);
    if (adder) adopt(state, adder, node);
  }
}

export function wireWait(state: RunState, node: RunNode, launch: number, ask: string, needs: Need[]): void {
  let gate: Gate;
  try {
    gate = gather(state, undefined, state.net.graph.resolve(node.planned, needs), lineOf(node));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // What it waits for has left the run since it began to wait.
    gate = newGate(undefined);
    count(gate, 'never');
  }
  state.journal.put(state.net.waits, waitKey(launch, ask), { node, launch, ask, gate });
}

export function unwireWait({ journal, net }: RunState, launch: number, ask: string): void {
  const gate = net.waits.get(waitKey(launch, ask))?.gate;
  if (gate) for (const child of gate.children) journal.pull(child.parents, gate);
  journal.put(net.waits, waitKey(launch, ask), undefined);
}

function waitKey(launch: number, ask: string): string {
  return `${launch} ${ask}`;
}

/** `line` holds the nodes whose broods the asker belongs to, and so must not wait for. */
function gather(state: RunState, need: PlannedNeed | undefined, needs: readonly PlannedNeed[], line: RunNode[]): Gate {
  const children = needs.length > 0 ? needs.map((child) => gateFor(state, child, line)) : NO_GATES;
  const gate = newGate(need, children);
  for (const child of children) {
    state.journal.append(child, 'parents', gate);
    count(gate, verdictOf(child));
  }
  return gate;
}

function gateFor(state: RunState, need: PlannedNeed, line: RunNode[]): Gate {
  if (need.kind === 'any') return gather(state, need, need.needs, line);
  if (need.kind === 'nodes' && line.some((adder) => need.nodes.includes(adder.planned))) {
    return connect(state, newGate(need, NO_GATES, true));
  }
  const gate = state.net.gates.get(need) ?? connect(state, newGate(need));
  state.journal.put(state.net.gates, need, gate);
  return gate;
}

function connect({ journal, net, facts, files }: RunState, gate: Gate): Gate {
  const { need } = gate;
  switch (need?.kind) {
    case 'nodes':
      for (const planned of need.nodes) {
        const member = nodeOf(net, planned);
        journal.append(member, 'feeds', gate);
        count(gate, memberVerdict(gate, member));
      }
      break;
    case 'at':
      count(gate, need.timeUs <= facts.reachedUs ? 'met' : 'waiting');
      journal.includeUnder(net.timers, need.timeUs, gate, gate.met === 0);
      break;
    case 'file':
      count(gate, files.get(need.path) === 'found' ? 'met' : 'waiting');
      journal.includeUnder(net.fileGates, need.path, gate, gate.met === 0);
      journal.include(net.unwatched, need.path, !files.has(need.path));
      break;
  }
  return gate;
}

function adopt(state: RunState, adder: RunNode, child: RunNode): void {
  const brood = adder.brood ?? { nodes: [], done: broodGate(adder, 'done'), ended: broodGate(adder, 'ended') };
  if (!adder.brood) changeMember(state, adder, () => state.journal.set(adder, 'brood', brood));
  state.journal.append(brood, 'nodes', child);
  for (const gate of [brood.done, brood.ended]) {
    state.journal.append(child, 'feeds', gate);
    tally(state, gate, undefined, memberVerdict(gate, child));
  }
}

/** Its members are the brood's `nodes`, not the need's. */
function broodGate(adder: RunNode, kind: 'done' | 'ended'): Gate {
  const gate = newGate({ kind: 'nodes', label: `what ${adder.planned.id} added`, nodes: [], until: { kind } });
  gate.owner = adder;
  return gate;
}

function newGate(need: PlannedNeed | undefined, children = NO_GATES, shallow = false): Gate {
  return { need, size: 0, met: 0, never: 0, children, parents: NO_GATES, owner: undefined, shallow };
}

/** For a gate that nothing heeds yet. */
function count(gate: Gate, verdict: Verdict): void {
  gate.size++;
  if (verdict !== 'waiting') gate[verdict]++;
}
