import type { Overview } from '../../shared/views/page/overview.ts';
import { type Counts, type ShownStatus, STATUS_ORDER } from '../../shared/views/tally.ts';
import { formatCount } from '../../shared/views/words.ts';

type AnyStatus = ShownStatus | Overview['status'];

const RING = 'M6 1.8a4.2 4.2 0 1 0 0 8.4a4.2 4.2 0 1 0 0-8.4';
const TICK = 'M2 6.5l2.7 2.7L10 3.2';
const SQUARE = 'M2.5 2.5h7v7h-7z';

/** Each status has a shape of its own, so that none is told by colour alone. */
const SHAPES: Record<AnyStatus, string> = {
  pending: RING,
  ready: `${RING}M6 5.9v.2`,
  submitted: `${RING}M6 3.9V6h1.8`,
  running: 'M3.2 2.2v7.6L9.8 6z',
  done: TICK,
  finished: TICK,
  failed: 'M2.6 2.6l6.8 6.8M9.4 2.6L2.6 9.4',
  skipped: 'M2 2.8L5.2 6L2 9.2M6.6 2.8L9.8 6L6.6 9.2',
  stopping: SQUARE,
  stopped: SQUARE,
  interrupted: 'M4 2.4v7.2M8 2.4v7.2',
  off: 'M2.5 6h7',
};

export function Icon({ status, label }: { status: AnyStatus; label?: string }) {
  return (
    <svg class={`icon is-${status}`} viewBox="0 0 12 12" role="img" aria-label={label} aria-hidden={!label}>
      <path d={SHAPES[status]} />
    </svg>
  );
}

export function Status({ status }: { status: AnyStatus }) {
  return (
    <span class={`status is-${status}`}>
      <Icon status={status} />
      {status}
    </span>
  );
}

export function statusesIn(counts: Counts): [ShownStatus, number][] {
  return STATUS_ORDER.flatMap((status) => (counts[status] ? [[status, counts[status]]] : []));
}

/** What is over is on the left, so the bar fills as the work goes on. */
const BAR_ORDER: ShownStatus[] = [
  'done',
  'off',
  'failed',
  'stopped',
  'skipped',
  'stopping',
  'running',
  'submitted',
  'ready',
  'pending',
];

/** It always stands beside counts that say the same. */
export function Bar({ counts }: { counts: Counts }) {
  return (
    <span class="bar">
      {BAR_ORDER.map(
        (status) => counts[status] && <i key={status} class={`is-${status}`} style={{ flexGrow: counts[status] }} />,
      )}
    </span>
  );
}

/** Shapes and numbers, with the word too where there is only one status. */
export function Tally({ counts }: { counts: Counts }) {
  const statuses = statusesIn(counts);
  return (
    <span class="tally">
      {statuses.map(([status, count]) => (
        <span key={status} title={status}>
          <Icon status={status} label={statuses.length > 1 ? status : undefined} />
          {statuses.length > 1 ? formatCount(count) : `${count > 1 ? `${formatCount(count)} ` : ''}${status}`}
        </span>
      ))}
    </span>
  );
}
