import type { Clock } from '../shared/clock.ts';

/** Resting this many times as long as the work took keeps polling under 3% of a core, and of a file server's time. */
const REST_FACTOR = 40;

/** Work on files gives way after this long, so that orders and the lease never wait for a slow filesystem. */
export const SLICE_MS = 20;

/** Repeats some polling, no sooner than `minMs` and less often as it grows costly, for as long as it returns true. */
export class Pace {
  #cancel: (() => void) | undefined;
  #lastCostMs = 0;
  #stopped = false;

  constructor(
    private readonly clock: Clock,
    private readonly minMs: number,
    private readonly poll: () => boolean,
  ) {}

  wake(delayMs = this.minMs): void {
    if (this.#cancel || this.#stopped) return;
    this.#cancel = this.clock.after(delayMs, () => {
      const startMs = this.clock.elapsedMs();
      const again = this.poll();
      this.#cancel = undefined;
      // One slow poll is more likely a stall of the host than the cost of the work.
      const costMs = this.clock.elapsedMs() - startMs;
      const restMs = Math.min(costMs, this.#lastCostMs, this.minMs) * REST_FACTOR;
      this.#lastCostMs = costMs;
      if (again) this.wake(Math.max(this.minMs, restMs));
    });
  }

  stop(): void {
    this.#stopped = true;
    this.#cancel?.();
  }
}
