import { Random } from './random.ts';
import { Timeline } from './timeline.ts';

export const EPOCH_US = Date.UTC(2030, 0, 1) * 1000;
export const RUN = 'run';
export const SITE = 'site';
export const WORKDIR = '/site/run';

/** The highest chance that each fault has, each time that it could strike. */
const WORST_RATES = {
  messageDropped: 0.15,
  messageRepeated: 0.3,
  messageDelayed: 0.3,
  throttled: 0.1,
  replyLost: 0.1,
  callSlow: 0.1,
  handlerCrashed: 0.05,
  traceUnwritable: 0.9,
  agentCrashed: 0.01,
  agentFrozen: 0.01,
  diskFailed: 0.05,
  fileLate: 0.5,
  fileHalfWritten: 0.5,
  submitFailed: 0.3,
  queueFull: 0.3,
  listingFailed: 0.5,
  listingHung: 0.1,
  listingEmpty: 0.3,
  idReused: 0.5,
  jobStuck: 0.1,
  jobRequeued: 0.03,
  hostDied: 0.03,
  clockSkewed: 1,
};

export type FaultName = keyof typeof WORST_RATES;
export const FAULT_NAMES = Object.keys(WORST_RATES) as FaultName[];

/** An error that the simulator made. Any other that reaches it is a bug. */
export class Fault extends Error {
  readonly code = 'EIO';

  constructor(what: string) {
    // Taking a stack would be the dearest part of a fault.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(`simulated: ${what}`);
    Error.stackTraceLimit = stackTraceLimit;
  }
}

export interface Violation {
  /** Starts with the number of the guarantee that it is for, if it is for one. */
  check: string;
  detail: string;
}

/** What every part of one simulated run shares: time, chance, the faults and the verdict. */
export class World {
  readonly random: Random;
  readonly timeline = new Timeline();
  /** How often each fault struck and each thing of note happened, to show that the runs are not idle. */
  readonly tally = new Map<string, number>();
  violation: Violation | undefined;
  /** Faults strike only until then. */
  stormEndsMs = 0;
  readonly #rates: Record<FaultName, number>;

  constructor(
    seed: number,
    private readonly narrate?: (line: string) => void,
  ) {
    const random = new Random(seed);
    // Each run has only some of the faults: with all at once, few runs would get far.
    const share = random.pick([0, 0.15, 0.3, 0.5, 1]);
    const rateOf = (name: FaultName) => (random.chance(share) ? WORST_RATES[name] * random.next() : 0);
    this.#rates = Object.fromEntries(FAULT_NAMES.map((name) => [name, rateOf(name)])) as typeof WORST_RATES;
    this.random = random;
  }

  get nowMs(): number {
    return this.timeline.nowMs;
  }

  strikes(fault: FaultName): boolean {
    if (this.nowMs >= this.stormEndsMs || !this.random.chance(this.#rates[fault])) return false;
    this.count(fault);
    this.say(() => `fault: ${fault}`);
    return true;
  }

  count(name: string): void {
    this.tally.set(name, (this.tally.get(name) ?? 0) + 1);
  }

  say(line: () => string): void {
    this.narrate?.(`${String(this.nowMs).padStart(7)} ${line()}`);
  }

  /** It does not throw, since the code under test might catch that. The first violation ends the run. */
  expect(isSo: unknown, check: string, detail: () => string): void {
    if (!isSo) this.violation ??= { check, detail: detail() };
  }

  caught(error: unknown): void {
    this.expect(error instanceof Fault, 'nothing throws but a fault', () => String((error as Error).stack));
  }

  /** A queue at its worst: the message arrives late, never or twice. */
  post<Message>(message: Message, receive: (message: Message) => void): void {
    if (this.strikes('messageDropped')) return;
    do {
      const delayMs = this.random.between(5, this.strikes('messageDelayed') ? 15_000 : 15);
      this.timeline.after(delayMs, () => receive(message));
    } while (this.strikes('messageRepeated'));
  }
}
