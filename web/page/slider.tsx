import type { RunPulse } from '../../cli/pages/views.ts';
import { formatCount } from '../../shared/views/words.ts';
import { formatMoment } from '../parts/words.ts';

interface SliderProps {
  pulse: RunPulse;
  /** None for the present. */
  at?: number;
  error?: string;
  onChange(at: number | undefined): void;
}

export function Slider({ pulse, at, error, onChange }: SliderProps) {
  const { moment, eventCount, endedUs } = pulse;
  const move = (to = eventCount) => onChange(to < eventCount ? Math.max(1, to) : undefined);
  const present = endedUs === undefined ? 'Following the run' : 'The run as it ended';

  /** The arrow keys go by rows of the trace, since the events between them show no change. */
  function step(event: KeyboardEvent): void {
    const to = moment && pulse.at === at && { ArrowLeft: moment.previous, ArrowRight: moment.next }[event.key];
    if (!to) return;
    event.preventDefault();
    move(to);
  }

  return (
    <footer class={moment || error ? 'slider past' : 'slider'}>
      <input
        type="range"
        aria-label="Show the run at an earlier event"
        aria-valuetext={moment?.description ?? present}
        min={1}
        max={eventCount}
        value={at ?? eventCount}
        onInput={({ currentTarget }) => move(currentTarget.valueAsNumber)}
        onKeyDown={step}
      />
      <span class="figure quiet">
        event {formatCount(at ?? eventCount)} of {formatCount(eventCount)}
      </span>
      <span class="name" role={error ? 'alert' : undefined} title={error ?? moment?.description}>
        {error ?? (moment ? `${formatMoment(moment.timeUs)} · ${moment.description}` : present)}
      </span>
      <button type="button" disabled={at === undefined} onClick={() => move()}>
        Back to now
      </button>
    </footer>
  );
}
