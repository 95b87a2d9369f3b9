import type { Clock } from '../../../shared/clock.ts';
import { EPOCH_US, Fault, type FaultName, type World } from './world.ts';

const MAX_SKEW_MS = 20_000;

/** A process of ours. It has its own clock, and may be killed or frozen between any two of its effects. */
export class Actor {
  readonly clock: Clock;
  isAlive = true;
  frozenUntilMs = 0;
  onDeath = () => {};

  constructor(
    private readonly world: World,
    private readonly crash: FaultName,
  ) {
    const skewMs = world.strikes('clockSkewed') ? world.random.between(-MAX_SKEW_MS, MAX_SKEW_MS) : 0;
    const bornMs = world.nowMs;
    this.clock = {
      nowUs: () => EPOCH_US + (world.nowMs + skewMs) * 1000,
      elapsedMs: () => world.nowMs - bornMs,
      after: (delayMs, callback) => this.#after(Math.ceil(delayMs), callback),
    };
  }

  /** Call it on either side of an effect. */
  survives(): boolean {
    if (this.isAlive && this.world.strikes(this.crash)) {
      this.isAlive = false;
      this.onDeath();
    }
    return this.isAlive;
  }

  /** A call over the network. It may be refused, or take effect and still fail. A dead caller never hears back. */
  call<Result>(effect: () => Result): Promise<Result> {
    const { world } = this;
    const latencyMs = () => world.random.between(1, world.strikes('callSlow') ? 3000 : 10);
    return new Promise((resolve, reject) => {
      const answer = (settle: () => void) => this.survives() && this.#after(latencyMs(), settle);
      if (!this.survives()) return;
      world.timeline.after(latencyMs(), () => {
        try {
          if (world.strikes('throttled')) throw new Fault('throttled');
          const result = effect();
          if (world.strikes('replyLost')) throw new Fault('the reply was lost');
          answer(() => resolve(result));
        } catch (error) {
          answer(() => reject(error));
        }
      });
    });
  }

  #after(delayMs: number, callback: () => void): () => void {
    const { timeline } = this.world;
    const fire = () => {
      if (!this.isAlive) return;
      if (timeline.nowMs < this.frozenUntilMs) cancel = timeline.after(this.frozenUntilMs - timeline.nowMs, fire);
      else callback();
    };
    let cancel = timeline.after(delayMs, fire);
    return () => cancel();
  }
}
