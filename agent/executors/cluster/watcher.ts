import { sleep } from '../../../shared/clock.ts';
import type { Ticket } from '../executor.ts';
import type { Cluster } from './context.ts';
import { isLive, type Listing } from './listing.ts';
import { splitElementId } from './names.ts';
import type { Listed } from './scheduler.ts';
import { type Element, isUnwanted, type Submission } from './submission.ts';
import { judgeMissingJob, judgeMissingTry, judgeStuck } from './verdicts.ts';
import { WaitReasons } from './wait-reasons.ts';

/** Reading status files blocks, so other work gets a turn after so many. */
const READS_A_TURN = 500;

/** Compares a good listing with the ledger, and acts on the difference. */
export class Watcher {
  readonly #cluster: Cluster;
  readonly #waitReasons: WaitReasons;
  #reads = 0;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    this.#waitReasons = new WaitReasons(cluster);
  }

  async judge(listing: Listing): Promise<void> {
    const { ledger } = this.#cluster;
    // A claim that appears from here on is newer than the listing, and waits for the next.
    for (const ticket of [...ledger.started]) await this.#judgeStarted(ticket, listing);
    for (const submission of [...ledger.submissions]) await this.#judgeUnstarted(submission, listing);
    await this.deleteUnwanted(listing);
    await this.#waitReasons.report(listing);
  }

  /** Deletes only what this listing shows under our name, since an old id may be another job's by now. */
  async deleteUnwanted(listing: Listing): Promise<void> {
    const { ledger, scheduler } = this.#cluster;
    const doomed = new Map<string, Set<number>>();
    const doom = (id: string, index: number) => doomed.set(id, (doomed.get(id) ?? new Set<number>()).add(index));

    for (const { note, elements } of ledger.submissions) {
      for (const [index, job] of listing.named(note.name)) {
        const element = elements.get(index);
        if (!element || element.tickets.size > 0) continue;
        // One that runs finds its launches taken, and ends at once.
        if (job.state === 'stuck' || (job.state === 'waiting' && isUnwanted(element))) doom(job.id, index);
      }
    }
    for (const ticket of [...ledger.started]) {
      const { job, index } = this.#jobOf(ticket, listing);
      if (!isLive(job) || !(job.state === 'stuck' || ledger.killed.has(ticket))) continue;
      if (!ticket.refresh() || !ledger.started.has(ticket)) continue;
      if (job.state === 'stuck' || this.#isolate(ticket)) doom(job.id, index);
    }
    for (const [id, indexes] of doomed) await scheduler.delete(id, [...indexes]);
  }

  /** A pack's job may move on before a deletion arrives. True once there is no other try that it could be running. */
  #isolate(ticket: Ticket): boolean {
    const { ledger } = this.#cluster;
    if (ledger.hasJobMovedOn(ticket)) return false;
    for (const follower of ledger.followersOf(ticket)) follower.withdraw();
    return ledger.followersOf(ticket).length === 0 && !ledger.hasJobMovedOn(ticket);
  }

  /** An empty claim names no job, so it is taken to be the last submit's. */
  #jobOf(ticket: Ticket, listing: Listing): { job?: Listed; index: number } {
    const claimed = splitElementId(ticket.claim?.job);
    if (claimed) return { job: listing.claimant(ticket), index: claimed.index };
    const { submission, index = 0 } = this.#cluster.ledger.elementOf(ticket) ?? {};
    return { job: submission && listing.named(submission.note.name).get(index), index };
  }

  async #judgeStarted(ticket: Ticket, listing: Listing): Promise<void> {
    const { ledger, doubts } = this.#cluster;
    const job = ledger.hasJobMovedOn(ticket) ? undefined : this.#jobOf(ticket, listing).job;
    if (isLive(job)) doubts.clear(ticket);
    else if ((await this.#refresh(ticket)) && ledger.started.has(ticket)) judgeMissingTry(this.#cluster, ticket, job);
  }

  async #judgeUnstarted(submission: Submission, listing: Listing): Promise<void> {
    const { ledger, doubts } = this.#cluster;
    const jobs = listing.named(submission.note.name);
    const [someJob] = jobs.values();
    if (someJob && !submission.note.id) ledger.confirm(submission, someJob.id);

    const stuck: { element: Element; job: Listed }[] = [];
    const again: Ticket[] = [];
    for (const element of submission.elements.values()) {
      const job = jobs.get(element.index);
      if (isLive(job) && job.state !== 'stuck') {
        for (const ticket of element.tickets) if (!ticket.claim) doubts.clear(ticket);
      } else if (await this.#refreshUnstarted(element)) {
        if (isLive(job)) stuck.push({ element, job });
        else again.push(...judgeMissingJob(this.#cluster, element, job));
      }
      if (!isLive(job)) ledger.vacate(element);
      if (!isLive(job) && element.tickets.size === 0) submission.elements.delete(element.index);
    }
    again.push(...(await judgeStuck(this.#cluster, stuck)));

    if (submission.elements.size === 0) ledger.drop(submission);
    else if (again.length > 0) ledger.takeBack(submission, again);
  }

  /** False if a status file could not be read. */
  async #refreshUnstarted({ tickets }: Element): Promise<boolean> {
    for (const ticket of tickets) {
      if (!ticket.claim && !(await this.#refresh(ticket))) return false;
    }
    return true;
  }

  async #refresh(ticket: Ticket): Promise<boolean> {
    if (++this.#reads % READS_A_TURN === 0) await sleep(this.#cluster.clock, 0);
    return ticket.refresh();
  }
}
