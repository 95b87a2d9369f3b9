import type { Meter, SignalsView } from '../../shared/views/page/signals.ts';
import { formatCount } from '../../shared/views/words.ts';
import { NodeLink } from './place.tsx';
import { Pairs } from './summary.tsx';
import { percent } from './words.ts';

export function RunSignals({ signals }: { signals: SignalsView[] }) {
  if (signals.length === 0) return null;
  return (
    <section>
      <h2>Signals</h2>
      {signals.map((view) => (
        <article key={view.node}>
          <h3>
            <NodeLink node={view.node} />
          </h3>
          <Signals signals={view} />
        </article>
      ))}
    </section>
  );
}

export function Signals({ signals: { meters, labels, events } }: { signals: SignalsView }) {
  const pairs: Parameters<typeof Pairs>[0]['pairs'] = [];
  for (const meter of meters) pairs.push([meter.name, <MeterBar meter={meter} />]);
  for (const { name, text } of labels) pairs.push([name, text]);
  if (events.length > 0) pairs.push(['events', events.join(', ')]);
  return <Pairs pairs={pairs} />;
}

/** With no goal, the bar is drawn against the next power of ten, from 100 up. */
function MeterBar({ meter: { value, goal } }: { meter: Meter }) {
  const end = goal ?? 10 ** Math.ceil(Math.log10(Math.max(100, value)));
  return (
    <span class="meter">
      <Gauge share={value / end} />
      <span class="reading">
        {formatCount(value)}
        {goal !== undefined && <span class="quiet"> of {formatCount(goal)}</span>}
      </span>
    </span>
  );
}

export function Gauge({ share }: { share: number }) {
  return (
    <span class="gauge">
      <i style={{ width: percent(Math.min(1, Math.max(0, share))) }} />
    </span>
  );
}
