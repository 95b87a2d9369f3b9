import { sleep } from '../../../shared/clock.ts';
import { type Capacity, whyTooBig } from '../../capacity.ts';
import { Pace } from '../../pace.ts';
import type { SiteConfig } from '../../site/config.ts';
import { Troubles } from '../../troubles.ts';
import type { Executor, Surroundings, Ticket } from '../executor.ts';
import { Launchers, type Outcome } from './launchers.ts';
import { oversee, type Running } from './oversight.ts';
import { Waitlist } from './waitlist.ts';

const POLL_MS = 25;
const RETRY_MS = 1000;
const ROUND_WAIT_MS = 5000;
const STARTING = 'start a local try';

/** Runs launches on the agent's own host, within its cores and memory. */
export class LocalExecutor implements Executor {
  readonly #waitlist: Waitlist;
  readonly #running = new Map<Ticket, Running>();
  /** Tries whose `hw wait` is over, and that want their cores back. */
  readonly #returning = new Map<Running, () => void>();
  /** Launches that could not be started just now. */
  readonly #resting = new Map<Ticket, number>();
  readonly #launchers: Launchers;
  readonly #troubles: Troubles;
  readonly #pace: Pace;
  #isFillDue = false;
  #isStopped = false;

  constructor(
    private readonly capacity: Capacity,
    private readonly config: SiteConfig,
    private readonly surroundings: Surroundings,
  ) {
    this.#waitlist = new Waitlist(capacity.cores);
    this.#launchers = new Launchers(surroundings);
    this.#troubles = new Troubles(surroundings.clock, surroundings.warn);
    this.#pace = new Pace(surroundings.clock, POLL_MS, () => this.#poll());
  }

  offer(ticket: Ticket): void {
    const tooBig = whyTooBig(ticket.launch, this.capacity);
    if (tooBig) {
      this.#rest(ticket);
      ticket.end({ kind: 'refused', cause: `${tooBig.cause}. ${tooBig.remedy}` });
    } else this.#waitlist.add(ticket);
    this.#fillSoon();
  }

  follow(ticket: Ticket): void {
    if (this.#running.has(ticket)) return;
    this.release(ticket);
    this.#running.set(ticket, { ticket, sinceMs: this.#nowMs() });
  }

  kill(ticket: Ticket): void {
    const running = this.#running.get(ticket);
    if (running) running.isDoomed = true;
  }

  lend(ticket: Ticket): void {
    const running = this.#running.get(ticket);
    if (!running) return;
    running.isLent = true;
    // Another wait has begun, which the cores may be needed to meet.
    this.#returning.get(running)?.();
    this.#returning.delete(running);
    this.#fillSoon();
  }

  reclaim(ticket: Ticket, proceed: () => void): void {
    const running = this.#running.get(ticket);
    if (running?.isLent) this.#returning.set(running, proceed);
    else proceed();
    this.#fillSoon();
  }

  release(ticket: Ticket): void {
    const running = this.#running.get(ticket);
    if (running) this.#returning.delete(running);
    this.#running.delete(ticket);
    this.#resting.delete(ticket);
    this.#waitlist.delete(ticket);
    this.#fillSoon();
  }

  isBacklogged(): boolean {
    return this.#waitlist.size > 0;
  }

  async round(): Promise<void> {
    const untilMs = this.#nowMs() + ROUND_WAIT_MS;
    const isStarting = () => [...this.#running.keys()].some((ticket) => !ticket.claim?.host);
    for (this.#poll(); isStarting() && this.#nowMs() < untilMs && !this.#isStopped; this.#poll()) {
      await sleep(this.surroundings.clock, POLL_MS);
    }
  }

  trouble(): string | undefined {
    return this.#troubles.current();
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#pace.stop();
    this.#launchers.stop();
  }

  #poll(): boolean {
    const site = { clock: this.surroundings.clock, troubles: this.#troubles, config: this.config };
    for (const running of this.#running.values()) oversee(running, site);
    for (const [ticket, untilMs] of [...this.#resting]) {
      if (untilMs <= this.#nowMs() && this.#resting.delete(ticket)) this.offer(ticket);
    }
    this.#fill();
    return this.#running.size + this.#resting.size + this.#waitlist.size > 0;
  }

  /** Not before the rest of an order has been offered, or priorities would count for nothing. */
  #fillSoon(): void {
    if (this.#isFillDue) return;
    this.#isFillDue = true;
    void Promise.resolve().then(() => {
      this.#isFillDue = false;
      this.#fill();
      this.#pace.wake();
    });
  }

  #fill(): void {
    if (this.#isStopped) return;
    const free = { ...this.capacity };
    for (const { ticket, isLent } of this.#running.values()) if (!isLent) occupy(free, ticket);
    const fits = ({ launch }: Ticket) => launch.cpus <= free.cores && (launch.memoryMb ?? 0) <= free.memoryMb;

    for (const [running, proceed] of this.#returning) {
      // One that was adopted may be bigger than this agent's whole capacity.
      if (!fits(running.ticket) && free.cores < this.capacity.cores) return;
      running.isLent = false;
      occupy(free, running.ticket);
      this.#returning.delete(running);
      proceed();
    }
    while (free.cores > 0) {
      const ticket = this.#waitlist.take(fits);
      if (!ticket) return;
      occupy(free, ticket);
      this.#start(ticket);
    }
  }

  #start(ticket: Ticket): void {
    const running: Running = { ticket, sinceMs: this.#nowMs(), launcher: 'busy' };
    try {
      this.#launchers.run(ticket.folder, ticket.record(), (outcome) => this.#settle(running, outcome));
      this.#running.set(ticket, running);
    } catch (error) {
      this.#troubles.note(STARTING, error);
      this.#rest(ticket);
    }
  }

  #settle(running: Running, outcome: Outcome): void {
    const { ticket } = running;
    ticket.refresh();
    if (this.#running.get(ticket) !== running) {
      this.#troubles.clear(STARTING);
      return;
    }
    if (ticket.claim) {
      running.launcher = outcome.kind === 'done' && ticket.claim.wrapper.pid === outcome.pid ? 'done' : undefined;
      return;
    }
    this.#troubles.note(
      STARTING,
      outcome.kind === 'died' ? outcome.reason : `no claim could be made in ${ticket.folder}`,
    );
    this.release(ticket);
    this.#rest(ticket);
  }

  #rest(ticket: Ticket): void {
    this.#resting.set(ticket, this.#nowMs() + RETRY_MS);
  }

  #nowMs(): number {
    return this.surroundings.clock.elapsedMs();
  }
}

function occupy(free: Capacity, { launch }: Ticket): void {
  free.cores -= launch.cpus;
  free.memoryMb -= launch.memoryMb ?? 0;
}
