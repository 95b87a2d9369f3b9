import type { Clock } from '../../../shared/clock.ts';
import type { SiteConfig } from '../../site/config.ts';

/**
 * When to trouble the scheduler. Starts and ends are read from status files, so listings only find what went wrong:
 * they come quickly at first and when something hangs on one, and then ever more seldom. Times are `elapsedMs`.
 */
export class Pace {
  readonly #site: SiteConfig;
  readonly #clock: Clock;
  #hurriedMs: number;
  #listedMs: number;
  #listingTookMs = 0;
  #submittedMs = Number.NEGATIVE_INFINITY;

  constructor(site: SiteConfig, clock: Clock) {
    this.#site = site;
    this.#clock = clock;
    this.#hurriedMs = this.#listedMs = clock.elapsedMs();
  }

  nextListingMs(): number {
    const { pollMinMs, pollMaxMs } = this.#site;
    // A scheduler that is slow to answer is busy, and a long listing is costly to read.
    const waitMs = Math.max(pollMinMs, (this.#listedMs - this.#hurriedMs) / 4, this.#listingTookMs * 4);
    return this.#listedMs + Math.min(waitMs, pollMaxMs);
  }

  /** Launches that become ready one by one gather for a moment, to share an array. */
  nextSubmitMs(): number {
    return this.#submittedMs + this.#site.pollMinMs / 4;
  }

  afterShortestWaitMs(): number {
    return this.#clock.elapsedMs() + this.#site.pollMinMs;
  }

  hurry(): void {
    this.#hurriedMs = this.#clock.elapsedMs();
  }

  submitted(): void {
    this.#submittedMs = this.#clock.elapsedMs();
  }

  /** One was due, and there was no job to look for. */
  skipListing(): void {
    this.#listedMs = this.#clock.elapsedMs();
  }

  async timeListing<Result>(list: () => Promise<Result>): Promise<Result> {
    const startMs = this.#clock.elapsedMs();
    try {
      return await list();
    } finally {
      this.#listedMs = this.#clock.elapsedMs();
      this.#listingTookMs = this.#listedMs - startMs;
    }
  }
}
