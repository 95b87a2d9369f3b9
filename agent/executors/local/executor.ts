import { sleep } from '../../../shared/clock.ts';
import { type Capacity, whyTooBig } from '../../capacity.ts';
import { Pace } from '../../pace.ts';
import type { SiteConfig } from '../../site/config.ts';
import { Troubles } from '../../troubles.ts';
import type { Executor, Surroundings, Ticket } from '../executor.ts';
import { Launchers, type Outcome } from './launchers.ts';
import { oversee, type Running } from './oversight.ts';
import { nextTurnLength, recordsOf, TURN_MS, type Turn } from './turn.ts';
import { Waitlist } from './waitlist.ts';

const POLL_MS = 25;
const YOUNG_MS = 5;
const RETRY_MS = 1000;
const ROUND_WAIT_MS = 5000;
const STARTING = 'start a local try';

/** Runs launches on the agent's own host, within its cores and memory. */
export class LocalExecutor implements Executor {
  readonly #waitlist: Waitlist;
  readonly #running = new Map<Ticket, Running>();
  /** Each holds a slot until its launcher is done, but for any time that a try of it has lent that. */
  readonly #turns = new Set<Turn>();
  #turnLength = 1;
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
    for (const turn of this.#turns) if (!turn.isCut && this.#nowMs() - turn.sinceMs > TURN_MS) this.#cut(turn);
    for (const running of this.#running.values()) {
      // The launcher of a very short try will soon say so, and one commit then serves for its start and its end.
      if (!running.turn || this.#nowMs() - running.sinceMs >= (running.turn.tickets.length > 1 ? TURN_MS : YOUNG_MS))
        oversee(running, site);
    }
    for (const [ticket, untilMs] of [...this.#resting]) {
      if (untilMs <= this.#nowMs() && this.#resting.delete(ticket)) this.offer(ticket);
    }
    this.#fill();
    return this.#turns.size + this.#running.size + this.#resting.size + this.#waitlist.size > 0;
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
    for (const { ticket, turn, isLent } of this.#running.values()) if (!turn && !isLent) occupy(free, ticket);
    for (const { tickets } of this.#turns) {
      if (!tickets.some((ticket) => this.#running.get(ticket)?.isLent)) occupy(free, tickets[0]);
    }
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
      // A turn takes at most half of its slot's share, so that the slots run dry together.
      const share = Math.floor(this.#waitlist.size / (2 * this.capacity.cores));
      this.#start([ticket, ...this.#waitlist.takeFollowers(ticket, Math.min(this.#turnLength - 1, share))]);
    }
  }

  #start(tickets: Turn['tickets']): void {
    const turn: Turn = { tickets, sinceMs: this.#nowMs() };
    try {
      const records = recordsOf(turn, this.surroundings.clock.nowUs());
      this.#launchers.run(tickets[0].folder, records, (outcome) => this.#endTurn(turn, outcome));
      this.#turns.add(turn);
      for (const ticket of tickets)
        this.#running.set(ticket, { ticket, turn, sinceMs: turn.sinceMs, launcher: 'busy' });
    } catch (error) {
      this.#troubles.note(STARTING, error);
      for (const ticket of tickets) this.#rest(ticket);
    }
  }

  /** Reads the turn's news, and gives how many of it started. If one that is put back starts anyway, its claim tells. */
  #cut(turn: Turn): number {
    const members = turn.tickets.filter((ticket) => this.#running.get(ticket)?.turn === turn);
    for (const ticket of members) ticket.refresh();
    const left = members.filter((ticket) => ticket !== turn.tickets[0] && !ticket.claim && this.#running.has(ticket));
    for (const ticket of left.reverse()) {
      this.#running.delete(ticket);
      this.#waitlist.add(ticket, 'first');
    }
    turn.isCut = true;
    return turn.tickets.length - left.length;
  }

  #endTurn(turn: Turn, outcome: Outcome): void {
    this.#turns.delete(turn);
    this.#turnLength = nextTurnLength(this.#cut(turn), this.#nowMs() - turn.sinceMs);
    if (turn.tickets[0].claim) this.#troubles.clear(STARTING);
    for (const ticket of turn.tickets) {
      const running = this.#running.get(ticket);
      if (running?.turn === turn) this.#settle(running, outcome);
    }
    this.#fillSoon();
  }

  #settle(running: Running, outcome: Outcome): void {
    const { ticket } = running;
    running.turn = undefined;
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
