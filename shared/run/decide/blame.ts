import { memberVerdict, verdictOf } from '../gates.ts';
import { nodeOf } from '../net/relatives.ts';
import type { Gate, Net, RunNode } from '../state.ts';

/** Says which need can no longer be met. `known` spares the many nodes that share a gate the search of its members. */
export function whyNever(net: Net, gate: Gate, known = new Map<Gate, string>()): string {
  const reason = known.get(gate) ?? explain(net, gate, known);
  known.set(gate, reason);
  return reason;
}

function explain(net: Net, gate: Gate, known: Map<Gate, string>): string {
  const { need } = gate;
  if (need?.kind === 'any') return gate.children.map((child) => whyNever(net, child, known)).join(', and ');
  if (need?.kind !== 'nodes') {
    const child = gate.children.find((next) => verdictOf(next) === 'never');
    return child ? whyNever(net, child, known) : 'what it needs is no longer part of the run';
  }
  const planned = need.nodes.find((member) => memberVerdict(gate, nodeOf(net, member)) === 'never');
  if (!planned) throw new Error(`The need "${need.label}" is counted as never met, but no node stands in its way.`);
  const member = nodeOf(net, planned);
  const { until } = need;
  if (until.kind === 'event') return `needs ${need.label}, but ${endOf(member)} without setting it`;
  if (until.kind === 'meter') return `needs ${need.label}, but ${endOf(member)} without reaching it`;
  return `needs ${need.label}, but ${endOf(culpritIn(member))}`;
}

/** A node that is done stands in the way only through what it added. */
function culpritIn(node: RunNode): RunNode {
  const { brood, progress } = node;
  const child = progress.status === 'done' && brood?.nodes.find((next) => memberVerdict(brood.done, next) === 'never');
  return child ? culpritIn(child) : node;
}

function endOf({ planned, progress: { status } }: RunNode): string {
  return `${planned.id} ${status === 'done' ? 'ended' : status === 'failed' ? 'failed' : `was ${status}`}`;
}
