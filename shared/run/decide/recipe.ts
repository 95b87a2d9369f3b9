import { remember } from '../../collections.ts';
import { digestOf } from '../../digest.ts';
import type { PlannedNeed, Values } from '../../workflow/graph.ts';
import type { Lineage, Recipe, Untried } from '../events.ts';
import { verdictOf } from '../gates.ts';
import type { Gate, RunNode, RunState } from '../state.ts';
import { listOf, scriptOf } from '../texts.ts';

export const OFF_REASON = 'off: its "when" is empty or false';

export function valuesOf({ net }: RunState, node: RunNode): Values {
  return net.graph.valuesOf(node.planned, ({ id }) => net.nodes.get(id)?.progress.status === 'done');
}

/** What the node would run now, under the next stamp. One that is off has no script and no values. */
export function recipeOf(state: RunState, node: RunNode, values?: Values): Recipe {
  const { task, off } = node.planned;
  const id = state.net.lastStamp + 1;
  if (off) return { id, script: '' };
  const { cwd, env, inputs, outputs, lists } = values ?? valuesOf(state, node);
  const listIds = lists && Object.fromEntries(Object.entries(lists).map(([name, list]) => [name, listOf(list).id]));
  return { id, script: scriptOf(task)?.id ?? '', cwd, env, inputs, outputs, lists: listIds, placement: task.placement };
}

export function untriedOf(state: RunState, node: RunNode): Untried {
  return { recipe: recipeOf(state, node), ...lineageOf(node) };
}

export function lineageOf({ planned, gate }: RunNode): Lineage {
  if (planned.needs.length === 0) return {};
  const unused = gate.children.flatMap(unmetAlternatives);
  return { needs: planned.needs.map(signatureOf), unused: unused.length > 0 ? unused : undefined };
}

function unmetAlternatives(gate: Gate): string[] {
  return gate.children.flatMap((child) =>
    verdictOf(child) === 'met' ? unmetAlternatives(child) : (child.need?.label ?? []),
  );
}

const signatures = new WeakMap<PlannedNeed, string>();

/** Names a need and the nodes that it selects, in whatever order their rows are. */
export function signatureOf(need: PlannedNeed): string {
  if (need.kind === 'any') return `any of ${need.needs.map(signatureOf).sort().join(' or ')}`;
  if (need.kind !== 'nodes') return need.label;
  const { label, nodes } = need;
  if (nodes.length === 1) return nodes[0]?.id === label ? label : `${label} (${nodes[0]?.id})`;
  return remember(signatures, need, () => {
    const ids = nodes.map(({ id }) => id).sort();
    return `${label} (${ids.length} nodes, ${digestOf(ids.join('\n')).slice(0, 12)})`;
  });
}
