import type { RunNode } from '../../run/state.ts';

export interface SignalsView {
  node: string;
  events: readonly string[];
  meters: Meter[];
  labels: readonly { name: string; text: string }[];
}

export interface Meter {
  name: string;
  value: number;
  /** The highest reading that any node waits for. A meter declares no range, so this is all that hints at one. */
  goal?: number;
}

export function signalsOf(node: RunNode): SignalsView | undefined {
  const { signals } = node.progress;
  if (!signals) return undefined;
  const meters = signals.meters.map(({ name, value }) => ({ name, value, goal: goalOf(node, name) }));
  return { node: node.planned.id, events: signals.events, meters, labels: signals.labels };
}

function goalOf({ feeds }: RunNode, meter: string): number | undefined {
  let goal = 0;
  for (const { need } of feeds) {
    if (need?.kind === 'nodes' && need.until.kind === 'meter' && need.until.name === meter) {
      goal = Math.max(goal, need.until.reaches);
    }
  }
  return goal || undefined;
}
