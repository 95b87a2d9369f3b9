/** Time as an argument, so that a simulator can move it. */
export interface Clock {
  /** Microseconds since 1970. It may jump, and differs between hosts. */
  nowUs(): number;
  /** Milliseconds since some moment. It never jumps, so it is the one to measure waits by. */
  elapsedMs(): number;
  /** Calls back once, and returns the function that calls it off. */
  after(delayMs: number, callback: () => void): () => void;
}

/** A longer delay makes `setTimeout` fire at once. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  nowUs: () => Date.now() * 1000,
  elapsedMs: () => performance.now(),
  after(delayMs, callback) {
    const timer = setTimeout(callback, Math.min(delayMs, MAX_TIMEOUT_MS));
    return () => clearTimeout(timer);
  },
};

export function sleep(clock: Clock, delayMs: number): Promise<void> {
  return new Promise((resolve) => clock.after(delayMs, resolve));
}
