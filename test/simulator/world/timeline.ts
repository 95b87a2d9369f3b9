interface Timer {
  atMs: number;
  callback: (() => void) | undefined;
}

/** True time, which jumps from one timer to the next. */
export class Timeline {
  nowMs = 0;
  /** The latest first. There are only ever a few dozen. */
  readonly #timers: Timer[] = [];

  after(delayMs: number, callback: () => void): () => void {
    const timers = this.#timers;
    const timer: Timer = { atMs: this.nowMs + delayMs, callback };
    let index = timers.length;
    for (; index > 0 && (timers[index - 1] as Timer).atMs <= timer.atMs; index--) {
      timers[index] = timers[index - 1] as Timer;
    }
    timers[index] = timer;
    return () => {
      timer.callback = undefined;
    };
  }

  sleep(delayMs: number): Promise<void> {
    return new Promise((resolve) => this.after(delayMs, resolve));
  }

  async runUntil(isOver: () => boolean): Promise<void> {
    for (let timer = this.#timers.pop(); timer && !isOver(); timer = this.#timers.pop()) {
      if (!timer.callback) continue;
      this.nowMs = timer.atMs;
      timer.callback();
      // A tick that a microtask asks for comes only once no microtask is left, so all that the timer set off has run.
      await new Promise((resolve) => process.nextTick(resolve));
    }
  }
}
