import type { Cluster } from './context.ts';
import type { Listing } from './listing.ts';
import type { Submission } from './submission.ts';

const MAX_QUESTIONS_A_ROUND = 5;

/** Asks why a job still waits. Each answer is a row in the trace of each launch, so it asks ever more seldom. */
export class WaitReasons {
  readonly #cluster: Cluster;
  /** How long each job will have waited when it is next asked about. */
  readonly #nextAgeMs = new WeakMap<Submission, number>();

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  async report(listing: Listing): Promise<void> {
    const { ledger, scheduler, clock, site } = this.#cluster;
    let questions = 0;
    for (const submission of ledger.submissions) {
      const ageMs = (clock.nowUs() - submission.note.submittedUs) / 1000;
      const jobs = [...listing.named(submission.note.name)];
      // The rest of an array that is under way is most likely just waiting its turn.
      const longWaitMs = site.pollMinMs * (jobs.some(([, job]) => job.state === 'running') ? 120 : 5);
      if (ageMs < (this.#nextAgeMs.get(submission) ?? longWaitMs)) continue;
      const waiting = jobs.filter(([, job]) => job.state === 'waiting');
      const job = waiting[0]?.[1];
      if (!job) continue;
      if (++questions > MAX_QUESTIONS_A_ROUND) return;

      this.#nextAgeMs.set(submission, ageMs * 4);
      const reason = await scheduler.reason(job).catch(() => undefined);
      if (!reason) continue;
      for (const [index] of waiting) {
        for (const ticket of submission.elements.get(index)?.tickets ?? []) ticket.delayed(reason);
      }
    }
  }
}
