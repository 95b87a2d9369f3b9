import type { RunRef } from '../../shared/protocol/orders.ts';
import type { Batch, Report } from '../../shared/protocol/reports.ts';
import type { Site } from '../world.ts';

const MAX_REPORTS = 1000;

/** Gathers one session's reports into numbered batches, and sends them one at a time. It keeps nothing that it has sent. */
export class Outbox {
  /** The number of the last batch, and when it left. */
  sent = 0;
  sentMs = 0;
  #reports: Report[] = [];
  #findings: Pick<Batch, 'seen' | 'found'>[] = [];
  #due = false;
  #sending: Promise<void> | undefined;
  #cancelGathering: (() => void) | undefined;
  isClosed = false;

  constructor(
    private readonly site: Site,
    private readonly run: RunRef,
    readonly session: number,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  /** Returns the number of a batch by which the report will have gone. */
  report(report: Report): number {
    this.#reports.push(report);
    if (isUrgent(report) || this.#reports.length >= MAX_REPORTS || !this.#gather()) void this.flush();
    return this.sent + Math.ceil(this.#reports.length / MAX_REPORTS);
  }

  tell(finding: Pick<Batch, 'seen' | 'found'>): void {
    this.#findings.push(finding);
    void this.flush();
  }

  flush(): Promise<void> {
    this.#due = true;
    this.#sending ??= this.#send();
    return this.#sending;
  }

  close(): void {
    this.isClosed = true;
    this.#cancelGathering?.();
  }

  #gather(): boolean {
    const { site } = this;
    if (site.gatherMs === 0 || !site.isBacklogged()) return false;
    this.#cancelGathering ??= site.clock.after(site.gatherMs, () => {
      this.#cancelGathering = undefined;
      void this.flush();
    });
    return true;
  }

  async #send(): Promise<void> {
    // Whatever else this turn has to report goes in the same batch.
    await undefined;
    try {
      while (this.#due && !this.isClosed && this.#reports.length + this.#findings.length > 0) {
        if (!this.site.mayAct()) throw new Error('the lease is in doubt');
        await this.site.send(this.#nextBatch());
      }
    } catch (error) {
      if (!this.isClosed) this.onFailure(error);
    }
    this.#due = false;
    this.#sending = undefined;
  }

  #nextBatch(): Batch {
    const reports = this.#reports.splice(0, MAX_REPORTS);
    const finding = this.#findings.shift();
    this.#due = this.#reports.length + this.#findings.length > 0;
    this.#cancelGathering?.();
    this.#cancelGathering = undefined;
    this.sentMs = this.site.clock.elapsedMs();
    return { kind: 'batch', run: this.run, session: this.session, number: ++this.sent, reports, ...finding };
  }
}

function isUrgent(report: Report): boolean {
  if (report.kind === 'ended') return report.failure !== undefined;
  return report.kind !== 'started' && report.kind !== 'submitted' && report.kind !== 'delayed';
}
