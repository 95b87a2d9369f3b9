import { Refusal } from '../../../refusal.ts';
import type { RunNode } from '../../state.ts';
import { recall } from '../recall.ts';
import { type Context, choose, names } from './choose.ts';

export function hold({ draft, record }: Context, nodes: RunNode[]): string {
  if (nodes.length === 0) {
    record('operator.hold');
    recall(draft, [...draft.state.net.open.values()]);
    return `Holding run ${draft.runId}. What has started goes on, and nothing more starts until it is released.`;
  }
  const held = choose(
    nodes,
    'hold',
    'Only a node that is not done can be held.',
    ({ progress }) => progress.status !== 'done',
  );
  for (const node of held) record('operator.hold', node);
  return `Holding ${names(held)}. A try that has started goes on.`;
}

export function release({ draft, record }: Context, nodes: RunNode[]): string {
  const isHeld = ({ progress }: RunNode) => progress.hold !== undefined;
  if (nodes.length > 0) {
    const held = choose(nodes, 'release', 'It is not held. With no node, release lifts every hold.', isHeld);
    for (const node of held) record('operator.release', node);
    return `Released ${names(held)}.`;
  }
  const held = [...draft.state.net.nodes.values()].filter(isHeld);
  if (held.length === 0 && !draft.state.facts.hold) {
    throw new Refusal({
      cause: `nothing in run "${draft.runId}" is held`,
      remedy: '"headwater why" says what a node waits for.',
    });
  }
  if (draft.state.facts.hold) record('operator.release');
  for (const node of held) record('operator.release', node);
  return `Released run ${draft.runId}.`;
}
