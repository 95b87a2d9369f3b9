import type { Report } from '../../shared/protocol/reports.ts';

export type Update = Extract<Report, { kind: 'meter' | 'label' }>;

/** So many updates of a try pass at once. After that it earns one more each `REFILL_MS`. */
const BUDGET = 100;
export const REFILL_MS = 1000;

/** Keeps a try's meters and labels from flooding the log, and never loses a meter's peak or anything's last value. */
export class Thinning {
  #allowance = BUDGET;
  #countedMs: number | undefined;
  readonly #last = new Map<string, Update>();
  readonly #peak = new Map<string, Update & { kind: 'meter' }>();

  get isHolding(): boolean {
    return this.#last.size > 0;
  }

  /** Returns what may be reported now. */
  add(update: Update, nowMs: number): Update[] {
    this.#last.set(`${update.kind} ${update.name}`, update);
    if (update.kind === 'meter' && update.value >= (this.#peak.get(update.name)?.value ?? update.value)) {
      this.#peak.set(update.name, update);
    }
    return this.due(nowMs);
  }

  due(nowMs: number): Update[] {
    this.#allowance = Math.min(BUDGET, this.#allowance + (nowMs - (this.#countedMs ?? nowMs)) / REFILL_MS);
    this.#countedMs = nowMs;
    if (this.#allowance < 1) return [];
    this.#allowance--;
    return this.release();
  }

  /** All that is held. It must go before any later line, since the core takes lines only in order. */
  release(): Update[] {
    const held = new Set([...this.#peak.values(), ...this.#last.values()]);
    this.#peak.clear();
    this.#last.clear();
    return [...held].sort((first, second) => first.line - second.line);
  }
}
