import type { Ticket } from '../executor.ts';
import type { Resources } from './scheduler.ts';

/** Launches of one run that can share an array. */
export interface Batch {
  folder: string;
  tickets: Ticket[];
  pack: number;
  priority: number;
  /** Those of one try. */
  resources: Resources;
}

/** Higher priorities first, and otherwise in the order offered. */
export function batchesOf(tickets: Iterable<Ticket>): Batch[] {
  const batches = new Map<string, Batch>();
  for (const ticket of tickets) {
    const { cpus, memoryMb, timeSeconds, placement = {} } = ticket.launch;
    const { queue, options, pack = 1, priority = 0 } = placement;
    const shared = {
      folder: ticket.folder,
      pack,
      priority,
      resources: { cpus, memoryMb, timeSeconds, queue, options },
    };
    const key = JSON.stringify(shared);
    const batch = batches.get(key) ?? { ...shared, tickets: [] };
    batches.set(key, batch);
    batch.tickets.push(ticket);
  }
  return [...batches.values()].sort((a, b) => b.priority - a.priority);
}

/** Schedulers do not say how large an array they would take, so this learns it from their refusals. */
export class ArraySize {
  #largest: number;
  #current: number;
  #accepted = 0;

  constructor(largest: number) {
    this.#largest = this.#current = largest;
  }

  get current(): number {
    return this.#current;
  }

  accepted(size: number): void {
    if (size === this.#current && ++this.#accepted > 1) this.#current = Math.min(this.#largest, size * 2);
  }

  tooLarge(size: number): void {
    this.#largest = this.#current = Math.ceil(size / 2);
  }

  /**
   * Whether to try a smaller array at once. Slurm counts each element against a user's limit, so an array above that
   * limit would wait for ever. With jobs of ours in the queue, waiting does make room.
   */
  full(size: number, isQueueOurs: boolean): boolean {
    this.#accepted = 0;
    if (isQueueOurs) return false;
    this.#current = size > 1 ? Math.ceil(size / 2) : this.#largest;
    return size > 1;
  }
}
