import type { Try } from '../history.ts';

export interface Period {
  fromUs: number;
  toUs: number;
}

/** `from` and `to` are shares of the period. `broken` is a try that failed or was stopped. */
export interface Span {
  kind: 'waiting' | 'running' | 'broken';
  from: number;
  to: number;
}

interface Load {
  running: number[];
  waiting: number[];
}

const SLICES = 240;

export function spansOf({ createdUs, startedUs, endedUs, status }: Try, { fromUs, toUs }: Period): Span[] {
  const shareAt = (timeUs = toUs) => Math.min(1, Math.max(0, (timeUs - fromUs) / (toUs - fromUs)));
  const to = shareAt(endedUs);
  const start = Math.min(to, shareAt(startedUs ?? endedUs));
  const wait: Span = { kind: 'waiting', from: Math.min(start, shareAt(createdUs)), to: start };
  if (startedUs === undefined) return [wait];
  return [wait, { kind: status === 'failed' || status === 'stopped' ? 'broken' : 'running', from: start, to }];
}

/** The mean number of tries that ran, and that waited, in each slice of the period. */
export function loadOf(tries: Try[], period: Period): Load {
  const steps = { running: new Float64Array(SLICES + 2), waiting: new Float64Array(SLICES + 2) };
  for (const entry of tries) {
    for (const { kind, from, to } of spansOf(entry, period)) {
      const changes = kind === 'waiting' ? steps.waiting : steps.running;
      addStep(changes, from * SLICES, 1);
      addStep(changes, to * SLICES, -1);
    }
  }
  return { running: accumulate(steps.running), waiting: accumulate(steps.waiting) };
}

/** The stretches in which anything ran, and those in which all only waited. */
export function spansOfLoad({ running, waiting }: Load): Span[] {
  const spans: Span[] = [];
  for (let slice = 0; slice < SLICES; slice++) {
    const kind = running[slice] ? 'running' : waiting[slice] ? 'waiting' : undefined;
    const [from, to] = [slice / SLICES, (slice + 1) / SLICES];
    const last = spans.at(-1);
    if (last && last.kind === kind && last.to === from) last.to = to;
    else if (kind) spans.push({ kind, from, to });
  }
  return spans;
}

/** A step inside a slice counts there for the part that is left, and in full from the next slice on. */
function addStep(changes: Float64Array, at: number, size: number): void {
  const slice = Math.floor(at);
  changes[slice] = (changes[slice] ?? 0) + size * (slice + 1 - at);
  changes[slice + 1] = (changes[slice + 1] ?? 0) + size * (at - slice);
}

const ROUNDING_NOISE = 1e-8;

function accumulate(changes: Float64Array): number[] {
  let level = 0;
  return Array.from(changes.subarray(0, SLICES), (change) => {
    level += change;
    return level < ROUNDING_NOISE ? 0 : level;
  });
}
