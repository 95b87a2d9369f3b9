import { sleep } from '../../shared/clock.ts';
import type { Report } from '../../shared/protocol/reports.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Ask, Entry } from '../spool/status-lines.ts';
import type { Asked } from './asks.ts';
import type { RunContext } from './context.ts';
import { REFILL_MS, Thinning } from './thinning.ts';

const ASK_RETRY_MS = 500;

/** Turns one try's status lines into one session's reports, in order, though some of them take time. */
export class Relay {
  #thinning: Thinning | undefined;
  #cancelRefill: (() => void) | undefined;
  #backlog: Promise<void> | undefined;
  #abandoned = false;

  constructor(
    private readonly context: RunContext,
    private readonly launch: number,
    private readonly refuse: (ask: string, refusal: string) => void,
  ) {}

  line(entry: Entry, line: number): void {
    this.inTurn(() => this.#relay(entry, line));
  }

  /** Runs the step once all lines before it are reported, which is nearly always at once. */
  inTurn(step: () => Promise<void> | void): void {
    const take = () => (this.#abandoned ? undefined : step());
    const pending = this.#backlog ? this.#backlog.then(take) : take();
    if (!pending) return;
    this.#backlog = pending;
    this.context.track(pending);
    void pending.then(() => {
      if (this.#backlog === pending) this.#backlog = undefined;
    });
  }

  releaseHeld(): void {
    for (const update of this.#thinning?.release() ?? []) this.context.report(update);
  }

  get isAbandoned(): boolean {
    return this.#abandoned;
  }

  abandon(): void {
    this.#abandoned = true;
    this.#cancelRefill?.();
  }

  #relay(entry: Entry, line: number): Promise<void> | void {
    const { launch } = this;
    switch (entry.kind) {
      case 'claim':
        return this.#report({
          launch,
          line,
          atUs: entry.atUs,
          kind: 'started',
          host: entry.claim.host,
          job: entry.claim.job,
        });
      case 'event':
      case 'child':
        return this.#report({ launch, line, ...entry });
      case 'meter':
      case 'label':
        this.#thinning ??= new Thinning();
        return this.#reportThinned(this.#thinning, this.#thinning.add({ launch, line, ...entry }, this.#nowMs()));
      case 'add':
      case 'wait':
        return this.#relayAsk(entry, line);
    }
  }

  #report(report: Report): void {
    this.releaseHeld();
    this.context.report(report);
  }

  #reportThinned(thinning: Thinning, due: Report[]): void {
    for (const update of due) this.context.report(update);
    if (!thinning.isHolding) return;
    this.#cancelRefill ??= this.context.site.clock.after(REFILL_MS, () => {
      this.#cancelRefill = undefined;
      this.#reportThinned(thinning, thinning.due(this.#nowMs()));
    });
  }

  async #relayAsk(entry: Ask, line: number): Promise<void> {
    const { site } = this.context;
    let giveUpMs = this.#nowMs() + site.config.graceMs;
    while (!this.#abandoned) {
      try {
        const { readAsk } = await import('./asks.ts');
        const asked = readAsk(site.files, this.context.folder, this.launch, entry);
        if (asked) return this.#reportAsked(asked, entry.atUs, line);
        if (this.#nowMs() > giveUpMs) return this.refuse(entry.ask, 'the agent could not read the question');
      } catch (error) {
        if (error instanceof Refusal) return this.refuse(entry.ask, error.message);
        site.troubles.note(`read what a try asked with hw ${entry.kind}`, error);
        giveUpMs = this.#nowMs() + site.config.graceMs;
      }
      await sleep(site.clock, ASK_RETRY_MS);
    }
  }

  #reportAsked(asked: Asked, atUs: number, line: number): void {
    if (this.#abandoned) return;
    if (asked.kind === 'add') this.context.noteAddition(this.launch, asked.ask, asked.tasks);
    this.#report({ launch: this.launch, line, atUs, ...asked });
  }

  #nowMs(): number {
    return this.context.site.clock.elapsedMs();
  }
}
