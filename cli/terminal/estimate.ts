import { countOf, type TaskTally } from '../../shared/views/tally.ts';

interface Pace {
  sinceMs: number;
  doneBefore: number;
  done: number;
  lastDoneMs: number;
}

/** Time left at the pace that a task's nodes have ended since one was first seen running. Call it for each frame. */
export function createEstimator(): (tally: TaskTally, nowMs: number) => number | undefined {
  const paces = new Map<string, Pace>();
  return ({ task, counts, reused }, nowMs) => {
    const done = (counts.done ?? 0) - reused;
    let pace = paces.get(task);
    if (!pace || done < pace.done) {
      if (!counts.running && done === 0) return undefined;
      pace = { sinceMs: nowMs, doneBefore: done, done, lastDoneMs: nowMs };
      paces.set(task, pace);
    }
    if (done > pace.done) Object.assign(pace, { done, lastDoneMs: nowMs });
    const remaining = countOf(counts, ['pending', 'ready', 'submitted', 'running']);
    if (done === pace.doneBefore || remaining === 0) return undefined;
    const eachMs = (pace.lastDoneMs - pace.sinceMs) / (done - pace.doneBefore);
    const leftMs = remaining * eachMs - (nowMs - pace.lastDoneMs);
    return leftMs > 0 ? leftMs : undefined;
  };
}
