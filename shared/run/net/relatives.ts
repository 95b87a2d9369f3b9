import type { PlannedNode } from '../../workflow/graph.ts';
import type { Gate, Net, RunNode } from '../state.ts';

export function nodeOf(net: Net, { id }: Pick<PlannedNode, 'id'>): RunNode {
  const node = net.nodes.get(id);
  if (!node) throw new Error(`The log names a node "${id}" that its workflow does not have.`);
  return node;
}

export function membersOf(net: Net, gate: Gate): RunNode[] {
  return gate.need?.kind === 'nodes' ? gate.need.nodes.map((planned) => nodeOf(net, planned)) : [];
}

/** The gates over nodes that lie under this one. */
export function leavesOf(gate: Gate): Gate[] {
  return gate.need?.kind === 'nodes' ? [gate] : gate.children.flatMap(leavesOf);
}

/** The node, its adder, that one's adder, and so on. */
export function lineOf(node: RunNode): RunNode[] {
  const line = [];
  for (let next: RunNode | undefined = node; next; next = next.adder) line.push(next);
  return line;
}

/** All that the node added, and all that those added. */
export function offspringOf(node: RunNode): RunNode[] {
  const offspring = [...(node.brood?.nodes ?? [])];
  for (const child of offspring) for (const next of child.brood?.nodes ?? []) offspring.push(next);
  return offspring;
}

/** The nodes that depend on these or were added by them, however remotely, each with the one that led to it. */
export function downstreamOf(roots: RunNode[]): Map<RunNode, RunNode> {
  const found = new Map<RunNode, RunNode>();
  const gates = new Set<Gate>();
  const climb = (gate: Gate, from: RunNode): void => {
    if (gates.has(gate)) return;
    gates.add(gate);
    const { owner } = gate;
    if (owner?.gate === gate) found.set(owner, from);
    // Any other gate with an owner counts its brood, for which the owner's dependants wait.
    else for (const next of owner ? owner.feeds : gate.parents) climb(next, from);
  };
  const visit = (node: RunNode): void => {
    for (const gate of node.feeds) climb(gate, node);
    for (const child of node.brood?.nodes ?? []) found.set(child, node);
  };
  roots.forEach(visit);
  for (const node of found.keys()) visit(node);
  return found;
}
