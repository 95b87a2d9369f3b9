import type { NodeEvent } from '../events.ts';
import type { Signals } from '../state.ts';

export type SignalEvent = Extract<NodeEvent, { type: 'node.event' | 'node.meter' | 'node.label' }>;

const NONE: Signals = { events: [], meters: [], labels: [] };

export function withSignal(signals = NONE, event: SignalEvent): Signals {
  const { name } = event;
  switch (event.type) {
    case 'node.event': {
      const others = signals.events.filter((other) => other !== name);
      return { ...signals, events: event.set ? [...others, name] : others };
    }
    case 'node.meter': {
      const { value } = event;
      const peak = Math.max(value, signals.meters.find((meter) => meter.name === name)?.peak ?? value);
      return { ...signals, meters: replaced(signals.meters, { name, value, peak }) };
    }
    case 'node.label':
      return { ...signals, labels: replaced(signals.labels, { name, text: event.text }) };
  }
}

function replaced<Named extends { name: string }>(list: readonly Named[], item: Named): Named[] {
  const index = list.findIndex(({ name }) => name === item.name);
  return index < 0 ? [...list, item] : list.with(index, item);
}
