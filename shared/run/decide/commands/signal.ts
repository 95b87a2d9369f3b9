import type { Control } from '../../../protocol/commands.ts';
import type { SignalEvent } from '../../evolve/signals.ts';
import { isOver } from '../../gates.ts';
import { selectNodes } from '../../select.ts';
import type { RunNode } from '../../state.ts';
import { about } from '../draft.ts';
import { type Context, names } from './choose.ts';

export function signal(
  { draft, record }: Context,
  { node: selector, name, value }: Extract<Control, { kind: 'signal' }>,
): string {
  const nodes = selectNodes(draft.state, [selector]);
  for (const node of nodes) {
    record('operator.signal', node);
    draft.emit(signalEvent(node, name, value));
  }
  const late = nodes.some(({ progress }) => !isOver(progress.status)) ? ' A new try clears it.' : '';
  return `Set ${name}${value === undefined ? '' : ` to ${value}`} on ${names(nodes)}.${late}`;
}

function signalEvent(node: RunNode, name: string, value = 'set'): SignalEvent {
  if (value === 'set' || value === 'clear') return { type: 'node.event', ...about(node), name, set: value === 'set' };
  if (/^[+-]?\d{1,15}$/.test(value)) return { type: 'node.meter', ...about(node), name, value: Number(value) };
  return { type: 'node.label', ...about(node), name, text: value };
}
