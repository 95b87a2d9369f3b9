import { memberVerdict, verdictOf } from '../run/gates.ts';
import { membersOf } from '../run/net/relatives.ts';
import type { Gate, RunNode, RunState } from '../run/state.ts';
import type { Until } from '../workflow/workflow.ts';
import { describeCounts, shownStatus, sumTallies, tallyTasks } from './tally.ts';
import { formatCount, formatTime } from './words.ts';

/** Where a chain of unmet needs ends: at a node as it stands, or at a signal, time or file that has its own `headline`. */
export interface Root {
  node?: RunNode;
  headline?: string;
  never: boolean;
  from: Step;
}

type Signal = Extract<Until, { name: string }>;

interface Step {
  node: RunNode;
  from?: Step;
}

/** Breadth first and without recursion, since a chain may be as long as the run. Each node and gate is seen once. */
export function rootsOf(state: RunState, start: RunNode): Root[] {
  const roots: Root[] = [];
  const seen = new Set<RunNode | Gate | string>([start]);
  const steps: Step[] = [{ node: start }];

  function visitNode(node: RunNode, from: Step): void {
    if (seen.has(node)) return;
    seen.add(node);
    steps.push({ node, from });
  }

  /** Many needs may wait on one meter, which is one cause. */
  function visitSignal(node: RunNode, until: Signal, never: boolean, from: Step): void {
    const key = `${until.kind} ${until.name} ${node.planned.id}`;
    if (seen.has(key)) return;
    seen.add(key);
    roots.push({ node, headline: describeMissing(node, until), never, from });
  }

  function visitGate(gate: Gate, from: Step): void {
    if (seen.has(gate)) return;
    seen.add(gate);
    const { need } = gate;
    const never = verdictOf(gate) === 'never';
    if (need?.kind === 'at') roots.push({ headline: `The time ${formatTime(need.timeUs)} has not come.`, never, from });
    if (need?.kind === 'file') roots.push({ headline: `The file ${need.path} has not appeared.`, never, from });
    for (const child of deciding(gate)) visitGate(child, from);
    if (need?.kind !== 'nodes') return;
    for (const node of gate.owner?.brood?.nodes ?? membersOf(state.net, gate)) {
      if (memberVerdict(gate, node) !== verdictOf(gate)) continue;
      const { until } = need;
      // A node that has not started, or that failed, is a better answer than the signal that it did not send.
      if ('name' in until && ['running', 'done'].includes(node.progress.status)) visitSignal(node, until, never, from);
      else visitNode(node, from);
    }
  }

  for (const step of steps) {
    const { node, from } = step;
    // A node that is done stands in the way only through what it added.
    const gates =
      from && node.brood && node.progress.status === 'done' ? [node.brood.done] : blockingGates(state, node);
    if (from && (gates.length === 0 || node.progress.hold)) roots.push({ node, never: false, from });
    for (const gate of gates) visitGate(gate, step);
  }
  return roots;
}

/** A line for each need that keeps the node waiting. */
export function describeNeeds(state: RunState, node: RunNode): string[] {
  return blockingGates(state, node).map((gate) => {
    const members = membersOf(state.net, gate);
    const counts = describeCounts(sumTallies('', tallyTasks(members)).counts);
    const detail = members.length > 1 ? ` (${formatCount(members.length)} nodes: ${counts})` : '';
    return `The need ${gate.need?.label} is not met yet${detail}.`;
  });
}

/** The needs that a node is stopped at: its own before it starts, and those of its `hw wait` calls while it runs. */
export function blockingGates({ net }: RunState, node: RunNode): Gate[] {
  const status = shownStatus(node.progress);
  if (status === 'pending' || status === 'skipped') return deciding(node.gate);
  if (!node.progress.open?.waits?.length) return [];
  return [...net.waits.values()].flatMap((wait) => (wait.node === node ? deciding(wait.gate) : []));
}

/** The children that give a gate its verdict, unless it is met. */
function deciding(gate: Gate): Gate[] {
  const verdict = verdictOf(gate);
  return verdict === 'met' ? [] : gate.children.filter((child) => verdictOf(child) === verdict);
}

function describeMissing({ planned, progress }: RunNode, until: Signal): string {
  const { events = [], meters = [] } = progress.signals ?? {};
  const isOver = progress.status === 'done';
  if (until.kind === 'event') {
    const others = events.length > 0 ? ` It has set: ${events.join(', ')}.` : '';
    return `${planned.id} ${isOver ? 'ended without setting' : 'is running, and has not set'} the event ${until.name}.${others}`;
  }
  const meter = meters.find(({ name }) => name === until.name);
  const reading = meter ? `is at ${meter.value}` : 'has not been set';
  return `${planned.id} ${isOver ? 'has ended' : 'is running'}, and its meter ${until.name} ${reading}, short of ${until.reaches}.`;
}
