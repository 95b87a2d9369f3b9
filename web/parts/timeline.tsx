import type { Timeline, TimelineRow } from '../../shared/views/page/timeline.ts';
import { formatCount, formatDuration, plural } from '../../shared/views/words.ts';
import { NodeLink } from './place.tsx';
import { Icon } from './status.tsx';
import { percent } from './words.ts';

export function TimelineKey({ timeline: { critical } }: { timeline: Timeline }) {
  return (
    <p class="timeline-key">
      <span>
        <i class="span waiting" /> waiting
      </span>
      <span>
        <i class="span running" /> running
      </span>
      <span>
        <i class="span broken" /> failed or stopped
      </span>
      <span>
        <Diamond /> critical path: {plural(critical.nodes, 'node')}, which waited {formatDuration(critical.queueMs)} and
        ran {formatDuration(critical.runMs)}
      </span>
    </p>
  );
}

export function TimelineHead({ timeline }: { timeline: Timeline }) {
  const { by, durationMs, load } = timeline;
  const mean = by === 'tasks';
  const peak = (values: number[]) => formatCount(Math.ceil(Math.max(...values)));
  return (
    <tr>
      <th class="lane">
        <span class="peaks">
          up to {peak(load.running)} running
          <br />
          and {peak(load.waiting)} waiting
        </span>
        {by === 'tasks' ? 'Task' : 'Node'}
      </th>
      <th class="axis" aria-label="Time since the start">
        <LoadChart load={load} />
        <span class="ticks">
          {ticksOf(durationMs).map((ms) => (
            <span key={ms} style={{ left: percent(ms / durationMs) }}>
              {ms === 0
                ? '0'
                : formatDuration(ms)
                    .replace(/\.0s$/, 's')
                    .replace(/ 00\w$/, '')}
            </span>
          ))}
        </span>
      </th>
      <th class="figure time">{mean ? 'Mean wait' : 'Wait'}</th>
      <th class="figure time">{mean ? 'Mean run' : 'Run'}</th>
    </tr>
  );
}

export function TimelineCells({ row }: { row: TimelineRow }) {
  const { name, status, isCritical, spans, queueMs, runMs } = row;
  return (
    <>
      <th scope="row">
        <span class="line">
          {status && <Icon status={status} label={status} />}
          {status ? <NodeLink node={name} /> : <span class="name">{name}</span>}
          {isCritical && <Diamond label="on the critical path" />}
        </span>
      </th>
      <td>
        <span class={isCritical && status ? 'track critical' : 'track'}>
          {spans.map(({ kind, from, to }) => (
            <i class={`span ${kind}`} style={{ left: percent(from), width: percent(to - from) }} />
          ))}
        </span>
      </td>
      <td class="figure quiet">{formatDuration(queueMs)}</td>
      <td class="figure">{formatDuration(runMs)}</td>
    </>
  );
}

function Diamond({ label }: { label?: string }) {
  return (
    <svg class="icon diamond" viewBox="0 0 12 12" role="img" aria-label={label} aria-hidden={!label}>
      <path d="M6 2l4 4l-4 4l-4-4z" />
    </svg>
  );
}

/** A long queue would flatten what runs, so each has a scale of its own. */
function LoadChart({ load: { running, waiting } }: { load: Timeline['load'] }) {
  const outline = (values: number[]) => {
    const top = Math.max(1, ...values);
    return `M0 100${values.map((value) => `V${Math.round(100 - (value / top) * 96)}h1`).join('')}V100`;
  };
  return (
    <svg class="load" viewBox={`0 0 ${running.length} 100`} preserveAspectRatio="none" aria-hidden="true">
      <path class="running" d={outline(running)} />
      <path class="waiting" d={outline(waiting)} />
    </svg>
  );
}

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const STEPS_MS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[SECOND, MINUTE].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((count) => count * unit)),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
];
const MAX_TICKS = 7;

function ticksOf(durationMs: number): number[] {
  const least = durationMs / MAX_TICKS;
  const stepMs = STEPS_MS.find((step) => step >= least) ?? Math.ceil(least / DAY) * DAY;
  // The last label needs room on its right.
  return Array.from({ length: Math.ceil((durationMs * 0.94) / stepMs) }, (_, index) => index * stepMs);
}
