import type { Ticket } from '../executor.ts';
import { ArraySize, type Batch, batchesOf } from './arrays.ts';
import type { Cluster } from './context.ts';
import { writeJobFiles } from './job-files.ts';
import { jobNameOf } from './names.ts';
import type { JobRequest, SubmitOutcome } from './scheduler.ts';
import { jobFileOf, jobsFolderOf, type Submission } from './submission.ts';

/** Listings and kills get their turn between so many submits. */
const MAX_SUBMITS_A_ROUND = 50;

/** Turns waiting launches into array jobs, within the site's limits. */
export class Submitter {
  readonly #cluster: Cluster;
  readonly #size: ArraySize;
  /** The scheduler is full or in doubt, so the next listing comes first. */
  #isPaused = false;
  #isStopped = false;
  #freed = 0;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    this.#size = new ArraySize(cluster.site.arraySize);
  }

  resume(): void {
    this.#isPaused = false;
    this.#freed = 0;
  }

  stop(): void {
    this.#isStopped = true;
  }

  /** Call it when a try ends. True once enough room has come free that a listing, which confirms it, is worth while. */
  awaitsListing(): boolean {
    const { ledger } = this.#cluster;
    return ledger.waiting.size > 0 && ++this.#freed >= ledger.jobsInFlight() / 10;
  }

  async submitWhatFits(): Promise<void> {
    const { ledger, site, pace } = this.#cluster;
    let submits = 0;
    for (const batch of batchesOf(ledger.waiting)) {
      for (let rest = batch.tickets; !this.#isPaused && !this.#isStopped; ) {
        rest = rest.filter((ticket) => this.#isReady(ticket));
        if (rest.length === 0) break;
        const room = site.maxJobs - ledger.jobsInFlight();
        if (room <= 0) return this.#delayAll(`the site allows ${site.maxJobs} jobs at once (max_jobs)`);
        if (++submits > MAX_SUBMITS_A_ROUND) return pace.hurry();

        const tickets = rest.slice(0, Math.min(room, this.#size.current) * batch.pack);
        if (await this.#submit(batch, tickets)) rest = rest.slice(tickets.length);
      }
    }
  }

  #isReady(ticket: Ticket): boolean {
    const { ledger, doubts, clock, site } = this.#cluster;
    if (!ledger.waiting.has(ticket) || !ticket.mayStart()) return false;
    const doubt = doubts.of(ticket);
    // What stopped its last job, such as a filesystem away for a moment, needs time to pass.
    return !doubt || clock.elapsedMs() - doubt.sinceMs >= site.pollMinMs * (3 ** doubt.falseStarts - 1);
  }

  /** False if these tickets are still to be submitted. */
  async #submit(batch: Batch, tickets: Ticket[]): Promise<boolean> {
    const { ledger, scheduler, files, pace } = this.#cluster;
    const isQueueOurs = ledger.jobsInFlight() > 0;
    const { submission, request } = this.#prepare(batch, tickets);
    ledger.enter(submission, tickets);
    const outcome = await this.#check(await scheduler.submit(request), request.name);
    pace.submitted();

    if (outcome.kind === 'accepted') {
      this.#size.accepted(request.size);
      ledger.confirm(submission, outcome.id);
      return true;
    }
    if (outcome.kind === 'unknown') {
      // Listings will show whether it exists.
      for (const ticket of tickets) ticket.delayed(`the scheduler did not confirm the submit: ${outcome.text}`);
      this.#isPaused = true;
      return true;
    }
    ledger.drop(submission);
    files.remove(jobFileOf(submission, '.manifest'));
    if (outcome.kind === 'full') {
      this.#isPaused = !this.#size.full(request.size, isQueueOurs);
      if (this.#isPaused) this.#delayAll(`the queue is full: ${outcome.text}`);
      return false;
    }
    if (outcome.kind === 'too-large' && request.size > 1) {
      this.#size.tooLarge(request.size);
      return false;
    }
    for (const ticket of tickets)
      ticket.end({ kind: 'refused', cause: `the scheduler refused the job: ${outcome.text}` });
    return true;
  }

  #prepare(batch: Batch, tickets: Ticket[]): { submission: Submission; request: JobRequest } {
    const { clock, randomId, scheduler } = this.#cluster;
    const { folder, resources } = batch;
    const name = jobNameOf(tickets, randomId());
    const pack = Math.min(batch.pack, tickets.length);
    // A pack's tries run in turn: they share its cpus and memory, and only their times add up.
    const limits = { memoryMb: resources.memoryMb, timeSeconds: resources.timeSeconds && resources.timeSeconds * pack };
    const launches = tickets.map(({ launch }) => launch.id);
    const note = { scheduler: scheduler.name, name, submittedUs: clock.nowUs(), pack, launches, ...limits };
    const submission: Submission = { folder, note, elements: new Map() };
    const command = writeJobFiles(this.#cluster, submission, tickets);
    const size = Math.ceil(tickets.length / pack);
    return { submission, request: { ...resources, ...limits, name, size, folder: jobsFolderOf(folder), command } };
  }

  /** A refusal fails tasks, and no list of phrases knows every outage. So only a scheduler that answers can refuse. */
  async #check(outcome: SubmitOutcome, name: string): Promise<SubmitOutcome> {
    if (outcome.kind !== 'refused') return outcome;
    const jobs = await this.#cluster.scheduler.list().catch(() => undefined);
    if (!jobs) return { ...outcome, kind: 'unknown' };
    const id = jobs.find((job) => job.name === name)?.id;
    return id ? { kind: 'accepted', id } : outcome;
  }

  #delayAll(reason: string): void {
    for (const ticket of this.#cluster.ledger.waiting) ticket.delayed(reason);
  }
}
