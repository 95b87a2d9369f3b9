import { isOver, memberVerdict, verdictOf } from '../gates.ts';
import type { Gate, Progress, RunNode, RunState, Verdict } from '../state.ts';
import { offspringOf } from './relatives.ts';
import { nextStep } from './steps.ts';

/** The one way that a node changes. It keeps every count, gate and queue true, touching only the node's own edges. */
export function setProgress(state: RunState, node: RunNode, progress: Progress): void {
  const before = node.progress;
  countProgress(state, node, -1);
  changeMember(state, node, () => state.journal.set(node, 'progress', progress));
  countProgress(state, node, 1);
  if (node.brood && (before.status === 'pending') !== (progress.status === 'pending')) {
    for (const child of offspringOf(node)) file(state, child);
  }
}

export function patchProgress(state: RunState, node: RunNode, change: Partial<Progress>): void {
  setProgress(state, node, { ...node.progress, ...change });
}

/** Enters the node's progress in the run's totals, or takes it out. */
export function countProgress({ journal, net }: RunState, node: RunNode, sign: 1 | -1): void {
  const { status, open, retryUs } = node.progress;
  journal.set(net.counts, status, net.counts[status] + sign);
  if (retryUs) journal.includeUnder(net.timers, retryUs, node, sign > 0);
  if (!open) return;
  for (const limit of node.planned.task.limits ?? []) journal.put(net.taken, limit, (net.taken.get(limit) ?? 0) + sign);
}

/** Makes a change that may alter how the node stands with the gates that count it. */
export function changeMember(state: RunState, node: RunNode, change: () => void): void {
  const before = node.feeds.map((gate) => memberVerdict(gate, node));
  change();
  for (const [index, gate] of node.feeds.entries()) tally(state, gate, before[index], memberVerdict(gate, node));
  file(state, node);
}

/** Moves one member of a gate between verdicts. With no `from`, it is a new member. */
export function tally(state: RunState, gate: Gate, from: Verdict | undefined, to: Verdict): void {
  if (from === to) return;
  const { owner } = gate;
  if (owner && owner.gate !== gate) {
    changeMember(state, owner, () => recount(state, gate, from, to));
    return;
  }
  const before = verdictOf(gate);
  recount(state, gate, from, to);
  const after = verdictOf(gate);
  if (after !== before) for (const parent of gate.parents) tally(state, parent, before, after);
  // A checkpoint that has passed heeds only some of its needs, so it is looked at even if their sum is the same.
  if (owner && (after !== before || owner.progress.work)) file(state, owner);
}

function recount({ journal }: RunState, gate: Gate, from: Verdict | undefined, to: Verdict): void {
  if (from === undefined) journal.set(gate, 'size', gate.size + 1);
  else if (from !== 'waiting') journal.set(gate, from, gate[from] - 1);
  if (to !== 'waiting') journal.set(gate, to, gate[to] + 1);
}

/** Puts the node on the lists of work that it belongs on, and takes it off the others. */
export function file(state: RunState, node: RunNode): void {
  const { journal, net } = state;
  const { status, unjudged, late } = node.progress;
  const { deadlineUs, off } = node.planned;
  const step = nextStep(node);
  enqueue(state, node, step === 'launch');
  journal.include(net.due, node, step !== undefined && step !== 'launch');
  journal.include(net.unjudged, node, status === 'pending' && unjudged === true);
  journal.include(net.retiring, node, status === 'pending' && node.brood !== undefined);
  if (deadlineUs !== undefined) journal.includeUnder(net.deadlines, deadlineUs, node, !late && !off && !isOver(status));
}

function enqueue({ journal, net }: RunState, node: RunNode, isReady: boolean): void {
  if (!isReady && net.queues.size === 0) return;
  const { limits, placement } = node.planned.task;
  const priority = placement?.priority ?? 0;
  const key = limits || priority ? JSON.stringify([priority, limits]) : '';
  const queue = net.queues.get(key) ?? { priority, limits: limits ?? [], nodes: new Set() };
  journal.include(queue.nodes, node, isReady);
  journal.put(net.queues, key, queue.nodes.size > 0 ? queue : undefined);
}
