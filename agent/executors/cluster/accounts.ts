import pLimit from 'p-limit';
import type { Account, Scheduler } from './scheduler.ts';

/** Accounting can take minutes, or be missing. So it is read beside the rounds, and once a round for a whole array. */
export class Accounts {
  readonly #scheduler: Scheduler;
  readonly #inTurn = pLimit(2);
  readonly #readings = new Map<string, { accounts: Promise<Map<number, Account>>; isDone: boolean }>();
  readonly #pending = new Set<Promise<void>>();

  constructor(scheduler: Scheduler) {
    this.#scheduler = scheduler;
  }

  /** Calls back with what is known of an element's ending, if anything is. */
  lookUp(job: { id: string; name: string; index: number }, use: (account: Account | undefined) => void): void {
    const used = this.#read(job.id, job.name)
      .then((accounts) => use(accounts.get(job.index)))
      // The filesystem did not answer. The next round comes to the same verdict.
      .catch(() => {})
      .finally(() => this.#pending.delete(used));
    this.#pending.add(used);
  }

  /** There may be new records now. */
  expire(): void {
    for (const [key, { isDone }] of this.#readings) if (isDone) this.#readings.delete(key);
  }

  async settled(): Promise<void> {
    await Promise.all(this.#pending);
  }

  #read(id: string, name: string): Promise<Map<number, Account>> {
    // Two jobs may have had one id.
    const key = `${id} ${name}`;
    const reading = this.#readings.get(key) ?? {
      isDone: false,
      accounts: this.#inTurn(() => this.#scheduler.account(id, name))
        .catch(() => new Map<number, Account>())
        .finally((): void => {
          reading.isDone = true;
        }),
    };
    this.#readings.set(key, reading);
    return reading.accounts;
  }
}
