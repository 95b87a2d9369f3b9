import type { Ending } from '../../../shared/protocol/reports.ts';
import type { Ticket } from '../executor.ts';
import { killedFailure } from './causes.ts';
import type { Cluster } from './context.ts';
import { isLive, type Listing } from './listing.ts';
import { splitElementId } from './names.ts';
import type { Account } from './scheduler.ts';

type Explanation = Pick<Ending, 'failure' | 'usage'>;

/** Grid Engine writes its accounting every 15 s by default. */
const MAX_WAIT_MS = 30_000;

/** A wrapper saw its command die of a signal. Only the scheduler knows whether it sent it, once the job is over. */
export class Inquiries {
  readonly #cluster: Cluster;
  readonly #open = new Map<Ticket, (explanation: Explanation) => void>();

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  open(ticket: Ticket): Promise<Explanation> {
    const { clock } = this.#cluster;
    return new Promise((resolve) => {
      const close = (explanation: Explanation) => {
        cancelDeadline();
        this.#open.delete(ticket);
        resolve(explanation);
      };
      const cancelDeadline = clock.after(MAX_WAIT_MS, () => close({}));
      this.#open.set(ticket, close);
    });
  }

  answer(listing: Listing): void {
    const { ledger, accounts } = this.#cluster;
    for (const [ticket, close] of this.#open) {
      const claimed = splitElementId(ticket.claim?.job);
      const element = ledger.elementOf(ticket);
      const hasMovedOn = [...(element?.tickets ?? [])].some((other) => other.claim && !this.#open.has(other));
      if (!claimed || !element || hasMovedOn) {
        close({});
        continue;
      }
      const { note } = element.submission;
      const job = listing.claimant(ticket);
      const conclude = (account: Account | undefined) => {
        if (!account) return;
        // A pack's record covers all of its tries.
        const usage = note.pack === 1 ? account.usage : undefined;
        close({ failure: killedFailure(ticket.claim?.job ?? '', account, note), usage });
      };
      if (job?.account) conclude(job.account);
      else if (!isLive(job)) accounts.lookUp({ ...claimed, name: note.name }, conclude);
    }
  }

  closeAll(): void {
    for (const close of this.#open.values()) close({});
  }
}
