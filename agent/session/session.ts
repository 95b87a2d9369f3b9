import type { Order, Ping, RunRef, Sync } from '../../shared/protocol/orders.ts';
import type { Site } from '../world.ts';
import { Outbox } from './outbox.ts';

/** What a session's messages are for. */
export interface Worker {
  /** Gets ready for a sync, and returns the step that takes it on. Either may throw, and is then repeated. */
  prepare(sync: Sync): Promise<() => void>;
  obey(order: Order): void;
  /** The run has ended, and the session is closed. */
  finish(): void;
}

const FIRST_HELLO_WAIT_MS = 10_000;
const FIRST_RETRY_MS = 500;
const MAX_WAIT_MS = 60_000;
/** A queue may deliver out of order, so a missing order gets this long to turn up. */
const GAP_WAIT_MS = 2000;
/** A batch that has not been heard of by now is taken for lost. */
const BATCH_WAIT_MS = 10_000;
const SENDING = 'reach the run';

/** One run's conversation with the core. Whatever goes wrong with it, the remedy is to say hello. */
export class Session {
  /** There is none while in doubt: what would be reported then is read again after the next sync. */
  outbox: Outbox | undefined;
  #nonce = '';
  #session = 0;
  #applied = 0;
  /** The highest order number that has been heard of. */
  #known = 0;
  readonly #early = new Map<number, Order>();
  #sentAtLastPing = 0;
  #hellos = 0;
  #failures = 0;
  #cancelTimer: (() => void) | undefined;
  #onSettled: (() => void)[] = [];
  #closed = false;

  constructor(
    private readonly site: Site,
    private readonly run: RunRef,
    private readonly worker: Worker,
  ) {}

  /** An order that has not come yet may be a cancel. */
  get isCurrent(): boolean {
    return this.outbox !== undefined && this.#known <= this.#applied;
  }

  hello(): void {
    if (this.#closed) return;
    if (!this.site.mayAct()) {
      this.fail(SENDING, new Error('the lease is in doubt'));
      return;
    }
    this.#doubt(Math.min(FIRST_HELLO_WAIT_MS * 2 ** this.#hellos++, MAX_WAIT_MS));
    const nonce = this.site.randomId();
    this.#nonce = nonce;
    this.site.send({ kind: 'hello', run: this.run, nonce, host: this.site.host }).catch((error) => {
      if (this.#nonce === nonce && !this.outbox) this.fail(SENDING, error);
    });
  }

  deliver(message: Order | Sync | Ping): void {
    if (message.kind === 'sync') return void this.#receiveSync(message);
    if (message.kind === 'order' && message.number > this.#applied) this.#early.set(message.number, message);
    this.#known = Math.max(this.#known, message.number);
    if (!this.outbox) return;
    if (
      message.heard.session > this.#session ||
      (message.kind === 'ping' && this.#showsLostBatch(message, this.outbox))
    ) {
      this.hello();
    } else this.#catchUp();
  }

  /** Resolves when the hello is answered, or has failed or gone unanswered once. */
  settled(): Promise<void> {
    return this.outbox || this.#closed ? Promise.resolve() : new Promise((resolve) => this.#onSettled.push(resolve));
  }

  close(): void {
    this.#closed = true;
    this.#doubt();
    this.#settle();
  }

  async #receiveSync(sync: Sync): Promise<void> {
    if (sync.session <= this.#session) return;
    if (sync.nonce !== this.#nonce) {
      // A late copy of an old hello has ended this session.
      if (this.outbox) this.hello();
      return;
    }
    this.#session = sync.session;
    this.#doubt(MAX_WAIT_MS);
    try {
      const takeOn = await this.worker.prepare(sync);
      if (this.#closed || this.#nonce !== sync.nonce || this.#session !== sync.session) return;
      this.#begin(sync);
      takeOn();
    } catch (error) {
      return this.fail(`take on the run ${this.run.id}`, error);
    }
    this.#failures = 0;
    this.site.troubles.clear(SENDING);
    this.site.troubles.clear(`take on the run ${this.run.id}`);
    if (sync.ended) this.#end();
    else this.#catchUp();
    this.#settle();
  }

  #begin(sync: Sync): void {
    this.#setTimer();
    this.outbox = new Outbox(this.site, this.run, sync.session, (error) => this.fail(SENDING, error));
    this.#applied = sync.number;
    this.#hellos = 0;
    this.#sentAtLastPing = 0;
    for (const number of this.#early.keys()) if (number <= sync.number) this.#early.delete(number);
  }

  #catchUp(): void {
    for (let order = this.#early.get(this.#applied + 1); order; order = this.#early.get(this.#applied + 1)) {
      this.#early.delete(++this.#applied);
      if (order.replanned) {
        this.hello();
        return;
      }
      try {
        this.worker.obey(order);
      } catch (error) {
        this.fail(`serve the run ${this.run.id}`, error);
        return;
      }
      if (order.ended) {
        this.#end();
        return;
      }
    }
    if (this.isCurrent) this.#setTimer();
    else if (!this.#cancelTimer) this.#setTimer(GAP_WAIT_MS);
  }

  #end(): void {
    // A later order means that the run has been resumed already.
    if (this.#known > this.#applied) {
      this.hello();
      return;
    }
    this.close();
    this.worker.finish();
  }

  #showsLostBatch({ heard }: Ping, { sent, sentMs }: Outbox): boolean {
    if (heard.session < this.#session) return false;
    const overdue = this.site.clock.elapsedMs() - sentMs > BATCH_WAIT_MS ? sent : this.#sentAtLastPing;
    this.#sentAtLastPing = sent;
    return heard.batch < overdue;
  }

  /** Says hello after a pause, which grows while failures go on. */
  fail(doing: string, error: unknown): void {
    if (this.#closed) return;
    this.site.troubles.note(doing, error);
    this.#doubt(Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, MAX_WAIT_MS));
    this.#settle();
  }

  #doubt(helloInMs?: number): void {
    this.outbox?.close();
    this.outbox = undefined;
    this.#setTimer(helloInMs);
  }

  #setTimer(helloInMs?: number): void {
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
    if (helloInMs === undefined) return;
    this.#cancelTimer = this.site.clock.after(helloInMs, () => {
      this.#settle();
      this.hello();
    });
  }

  #settle(): void {
    for (const resolve of this.#onSettled.splice(0)) resolve();
  }
}
