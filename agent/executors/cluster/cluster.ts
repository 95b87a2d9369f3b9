import type { Ending } from '../../../shared/protocol/reports.ts';
import type { SiteConfig } from '../../site/config.ts';
import type { Executor, Surroundings, Ticket } from '../executor.ts';
import { Accounts } from './accounts.ts';
import { maySchedulerHaveKilled, memoryFailure } from './causes.ts';
import type { Cluster } from './context.ts';
import { Doubts } from './doubts.ts';
import { Inquiries } from './inquiries.ts';
import { Ledger } from './ledger.ts';
import { Listing } from './listing.ts';
import { Pace } from './pace.ts';
import type { Scheduler } from './scheduler.ts';
import { Submitter } from './submitter.ts';
import { Watcher } from './watcher.ts';

/** How long a stop waits for a submit under way and for the last deletions. */
const STOP_WAIT_MS = 10_000;

/** Runs launches as array jobs. A round lists the scheduler's jobs once, judges them, and submits what fits. */
export class ClusterExecutor implements Executor {
  readonly #cluster: Cluster;
  readonly #submitter: Submitter;
  readonly #watcher: Watcher;
  readonly #inquiries: Inquiries;
  readonly #stopped = new AbortController();
  /** Rounds never overlap, so a listing is never older than a submit of ours. */
  #rounds = Promise.resolve();
  #timer: { atMs: number; cancel(): void } | undefined;
  #isStopping = false;
  #trouble: string | undefined;

  constructor(site: SiteConfig, surroundings: Surroundings, openScheduler: (stopped: AbortSignal) => Scheduler) {
    const { files, clock } = surroundings;
    const scheduler = openScheduler(this.#stopped.signal);
    this.#cluster = {
      ...surroundings,
      site,
      scheduler,
      ledger: new Ledger(files, scheduler),
      doubts: new Doubts(files, clock),
      accounts: new Accounts(scheduler),
      pace: new Pace(site, clock),
    };
    this.#submitter = new Submitter(this.#cluster);
    this.#watcher = new Watcher(this.#cluster);
    this.#inquiries = new Inquiries(this.#cluster);
  }

  offer(ticket: Ticket): void {
    const { ledger, pace } = this.#cluster;
    if (ledger.isIdle()) pace.hurry();
    ledger.offer(ticket);
    this.#wakeAt(pace.nextSubmitMs());
  }

  follow(ticket: Ticket): void {
    this.#cluster.ledger.follow(ticket);
    this.#wakeAt(this.#cluster.pace.nextListingMs());
  }

  kill(ticket: Ticket): void {
    this.#cluster.ledger.kill(ticket);
    this.#hurry();
  }

  release(ticket: Ticket): void {
    const { ledger, doubts } = this.#cluster;
    ledger.release(ticket);
    doubts.forget(ticket);
    if (!ticket.claim || this.#submitter.awaitsListing()) this.#hurry();
  }

  async explain(ticket: Ticket, ending: Ending): Promise<Ending> {
    const { failure, exitCode } = ending;
    if (!failure || this.#isStopping || this.#cluster.ledger.killed.has(ticket)) return ending;
    if (!maySchedulerHaveKilled(failure, exitCode))
      return { ...ending, failure: memoryFailure(ticket.launch, failure) };
    this.#hurry();
    const inquest = await this.#inquiries.open(ticket);
    return {
      ...ending,
      failure: inquest.failure ? { ...failure, ...inquest.failure } : memoryFailure(ticket.launch, failure),
      usage: { ...inquest.usage, ...ending.usage },
    };
  }

  lend(ticket: Ticket): void {
    this.#cluster.ledger.lent.add(ticket);
    this.#wakeAt(this.#cluster.pace.nextSubmitMs());
  }

  /** Its job never gave up its cores. */
  reclaim(ticket: Ticket, proceed: () => void): void {
    this.#cluster.ledger.lent.delete(ticket);
    proceed();
  }

  isBacklogged(): boolean {
    return this.#cluster.ledger.hasUnstarted();
  }

  trouble(): string | undefined {
    return this.#trouble;
  }

  async round(): Promise<void> {
    await this.#enqueue(() => this.#round(true));
    await this.#cluster.accounts.settled();
    await this.#enqueue(async () => this.#cluster.doubts.save());
  }

  async stop(): Promise<void> {
    const { clock, ledger, doubts } = this.#cluster;
    this.#isStopping = true;
    this.#submitter.stop();
    this.#timer?.cancel();
    const cancelDeadline = clock.after(this.#trouble ? 0 : STOP_WAIT_MS, () => this.#stopped.abort());
    await this.#enqueue(async () => {
      doubts.save();
      ledger.adopt();
      if (ledger.hasUnwanted()) await this.#watcher.deleteUnwanted(await this.#list());
      ledger.dropSpent();
    });
    cancelDeadline();
    this.#stopped.abort();
    this.#inquiries.closeAll();
  }

  #hurry(): void {
    this.#cluster.pace.hurry();
    this.#wakeAt(this.#cluster.pace.nextListingMs());
  }

  #wakeAt(atMs: number): void {
    if (this.#isStopping || (this.#timer && this.#timer.atMs <= atMs)) return;
    const { clock } = this.#cluster;
    this.#timer?.cancel();
    const cancel = clock.after(Math.max(0, atMs - clock.elapsedMs()), () => this.#enqueue(() => this.#round(false)));
    this.#timer = { atMs, cancel };
  }

  #enqueue(work: () => Promise<void>): Promise<void> {
    this.#rounds = this.#rounds.then(work).catch(({ message }: Error) => {
      if (!this.#trouble && !this.#stopped.signal.aborted) this.#cluster.warn(`${message}. Jobs go on; trying again.`);
      this.#trouble = message;
      for (const ticket of this.#cluster.ledger.waiting) ticket.delayed(message);
    });
    return this.#rounds;
  }

  async #round(mustList: boolean): Promise<void> {
    if (this.#isStopping) return;
    const { clock, ledger, doubts, pace } = this.#cluster;
    this.#timer?.cancel();
    this.#timer = undefined;
    try {
      const hasAdopted = ledger.adopt();
      const isDue = mustList || hasAdopted || clock.elapsedMs() >= pace.nextListingMs();
      if (isDue && (ledger.hasJobs() || this.#trouble)) {
        const listing = await this.#list();
        this.#trouble = undefined;
        this.#inquiries.answer(listing);
        await this.#watcher.judge(listing);
        doubts.save();
      } else if (isDue) {
        pace.skipListing();
      }
      if (isDue) this.#submitter.resume();
      if (!this.#trouble) await this.#submitter.submitWhatFits();
    } finally {
      if (!ledger.isIdle()) this.#wakeAt(Math.max(pace.nextListingMs(), pace.afterShortestWaitMs()));
    }
  }

  async #list(): Promise<Listing> {
    const { scheduler, accounts, pace } = this.#cluster;
    const jobs = await pace.timeListing(() =>
      scheduler.list().catch(({ message }: Error) => {
        throw new Error(`The scheduler cannot be reached: ${message}`);
      }),
    );
    accounts.expire();
    return new Listing(this.#cluster, jobs);
  }
}
