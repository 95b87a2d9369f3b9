import { Refusal } from '../../refusal.ts';
import { type Commit, FORMAT, type RunEvent } from '../events.ts';
import { closeCommit, evolve } from '../evolve.ts';
import { holdsOrder } from '../orders.ts';
import type { RunNode, RunState } from '../state.ts';
import { summaryOf } from '../summary.ts';
import { scriptOf } from '../texts.ts';

/** A commit in the making. Each event is folded in as it is emitted, so that the next step sees its effect. */
export class Draft {
  readonly runId: string;
  /** Never before the last event's time, whatever the clock says. */
  readonly nowUs: number;
  readonly #before: RunState | undefined;
  #state: RunState | undefined;
  #events: RunEvent[] = [];

  constructor(state: RunState | undefined, runId: string, nowUs: number) {
    this.runId = runId;
    this.nowUs = Math.max(Math.floor(nowUs), (state?.facts.lastUs ?? 0) + 1);
    this.#before = state;
    this.#state = state;
    state?.journal.mark();
  }

  get exists(): boolean {
    return this.#state !== undefined;
  }

  get state(): RunState {
    if (!this.#state) throw new Error(`Run "${this.runId}" has not begun.`);
    return this.#state;
  }

  emit(event: RunEvent): void {
    this.#state = evolve(this.#state, event, this.nowUs + this.#events.length);
    this.#events.push(event);
  }

  /** Takes the steps, or if they are refused, none of them. */
  tryTo(steps: () => void): Refusal | undefined {
    const mark = this.state.journal.mark();
    const count = this.#events.length;
    try {
      steps();
      return undefined;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.state.journal.rollBack(mark);
      this.#events.length = count;
      return error;
    }
  }

  commit(request?: Commit['request']): Commit | undefined {
    const events = this.#events;
    if (events.length === 0) return undefined;
    const { sequence, orders } = this.state.facts;
    const summary = { ...summaryOf(this.state), orders: holdsOrder(events) ? orders + 1 : orders };
    const commit = { format: FORMAT, sequence: sequence + 1, atUs: this.nowUs, summary, request, events };
    closeCommit(this.state, commit);
    return commit;
  }

  keep(): RunState | undefined {
    this.#state?.journal.close();
    return this.#state;
  }

  undo(): void {
    this.#before?.journal.rollBack(0);
    this.#before?.journal.close();
    this.#state = this.#before;
    this.#events = [];
  }
}

/** The cells that every event about a node carries. */
export function about({ planned, progress }: RunNode): { node: string; script?: string; try?: number } {
  const script = progress.open?.launch.script ?? scriptOf(planned.task)?.id;
  return { node: planned.id, script, try: progress.try || undefined };
}
