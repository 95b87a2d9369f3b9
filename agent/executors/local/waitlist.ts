import type { Ticket } from '../executor.ts';

/** One run's launches of one priority, in the order offered. Those before `head` are gone. */
interface Lane {
  folder: string;
  priority: number;
  tickets: Ticket[];
  head: number;
}

/** How far down the list a smaller launch is looked for. */
const LOOK_AHEAD = 64;

/**
 * Launches waiting for a slot: higher priority first, with runs taking turns. Smaller ones may pass the first while it
 * does not fit, but only `maxPasses` times. After that, freed cores are kept for it.
 */
export class Waitlist {
  #lanes: Lane[] = [];
  readonly #waiting = new Set<Ticket>();
  readonly #passes = new WeakMap<Ticket, number>();

  constructor(private readonly maxPasses: number) {}

  get size(): number {
    return this.#waiting.size;
  }

  add(ticket: Ticket, place: 'first' | 'last' = 'last'): void {
    const lane = this.#laneOf(ticket);
    if (!lane) this.#placeLast({ folder: ticket.folder, priority: priorityOf(ticket), tickets: [ticket], head: 0 });
    else if (place === 'last') lane.tickets.push(ticket);
    else lane.tickets.splice(lane.head, 0, ticket);
    this.#waiting.add(ticket);
  }

  /** Those that are next in the lane of one just taken, for as long as they ask for just what it does. */
  takeFollowers(first: Ticket, most: number): Ticket[] {
    const followers: Ticket[] = [];
    const lane = most > 0 ? this.#laneOf(first) : undefined;
    while (lane && followers.length < most) {
      this.#trim(lane);
      const next = lane.tickets[lane.head];
      if (next?.launch.cpus !== first.launch.cpus || next.launch.memoryMb !== first.launch.memoryMb) break;
      followers.push(next);
      this.delete(next);
    }
    return followers;
  }

  delete(ticket: Ticket): void {
    this.#waiting.delete(ticket);
    if (this.#waiting.size === 0) this.#lanes = [];
  }

  take(fits: (ticket: Ticket) => boolean): Ticket | undefined {
    let first: Ticket | undefined;
    let looked = 0;
    for (const lane of this.#lanes) {
      this.#trim(lane);
      for (let index = lane.head; index < lane.tickets.length && looked < LOOK_AHEAD; index++) {
        const ticket = lane.tickets[index] as Ticket;
        if (!this.#waiting.has(ticket)) continue;
        if (!ticket.mayStart()) break;
        if (fits(ticket)) return this.#remove(ticket, lane, first);
        first ??= ticket;
        if ((this.#passes.get(first) ?? 0) >= this.maxPasses) return undefined;
        looked++;
      }
    }
    return undefined;
  }

  #laneOf(ticket: Ticket): Lane | undefined {
    return this.#lanes.find(({ folder, priority }) => folder === ticket.folder && priority === priorityOf(ticket));
  }

  #remove(ticket: Ticket, lane: Lane, passed: Ticket | undefined): Ticket {
    if (passed) this.#passes.set(passed, (this.#passes.get(passed) ?? 0) + 1);
    else if (this.#lanes.length > 1) this.#placeLast(lane);
    this.delete(ticket);
    return ticket;
  }

  #placeLast(lane: Lane): void {
    const others = this.#lanes.filter((other) => other !== lane && other.head < other.tickets.length);
    this.#lanes = [...others, lane].sort((first, second) => second.priority - first.priority);
  }

  #trim(lane: Lane): void {
    while (lane.head < lane.tickets.length && !this.#waiting.has(lane.tickets[lane.head] as Ticket)) lane.head++;
    if (lane.head * 2 <= lane.tickets.length) return;
    lane.tickets = lane.tickets.slice(lane.head);
    lane.head = 0;
  }
}

function priorityOf({ launch }: Ticket): number {
  return launch.placement?.priority ?? 0;
}
