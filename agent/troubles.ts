import type { Clock } from '../shared/clock.ts';
import { errorMessage } from './errors.ts';

/** Whatever failed is tried again well within this, so a trouble that has not come back is over. */
const FORGET_MS = 90_000;

/** What the agent could not do lately. Each is told to the operator once, and is tried again by whoever noted it. */
export class Troubles {
  readonly #recent = new Map<string, { message?: string; atMs: number }>();

  constructor(
    private readonly clock: Clock,
    private readonly warn: (message: string) => void,
  ) {}

  /** `doing` completes "Cannot ...". */
  note(doing: string, error: unknown): void {
    const message = `Cannot ${doing}: ${errorMessage(error)}`;
    if (!this.#isRecent(this.#recent.get(doing))) this.warn(`${message}.`);
    this.#recent.set(doing, { message, atMs: this.clock.elapsedMs() });
  }

  /** Its time is kept, so that a trouble which comes and goes is not told each time. */
  clear(doing: string): void {
    const trouble = this.#recent.get(doing);
    if (trouble) trouble.message = undefined;
  }

  /** The work's result, or `undefined` if it threw. */
  attempt<Result>(doing: string, work: () => Result): Result | undefined {
    try {
      const result = work();
      this.clear(doing);
      return result;
    } catch (error) {
      this.note(doing, error);
      return undefined;
    }
  }

  current(): string | undefined {
    return [...this.#recent.values()].find((trouble) => trouble.message && this.#isRecent(trouble))?.message;
  }

  #isRecent(trouble: { atMs: number } | undefined): boolean {
    return trouble !== undefined && this.clock.elapsedMs() - trouble.atMs < FORGET_MS;
  }
}
