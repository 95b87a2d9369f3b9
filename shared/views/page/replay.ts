import type { Commit } from '../../run/events.ts';
import { applyCommit } from '../../run/evolve.ts';
import type { RunState } from '../../run/state.ts';
import { rowsOf } from '../../trace/rows.ts';
import { createStory, extendStory, type Told } from './story.ts';

/** A place in the log, and the last row of the trace up to it. */
export interface Moment {
  timeUs: number;
  description: string;
  /** The places of the rows on either side. Events between them are bookkeeping. */
  previous?: number;
  next?: number;
}

/** Shows a run as it was after any number of events. A step forward folds only what is new; a step back starts over. */
export class Replay {
  readonly #commits: readonly Commit[];
  #state: RunState | undefined;
  #story = createStory();
  /** The commit that comes next, and how many of its events have been folded. */
  #index = 0;
  #offset = 0;

  /** `commits` is the whole log, and may go on growing. */
  constructor(commits: readonly Commit[]) {
    this.#commits = commits;
  }

  seek(eventCount: number): Told & { moment: Moment } {
    if (eventCount < this.#position) {
      this.#state = undefined;
      this.#story = createStory();
      this.#index = 0;
      this.#offset = 0;
    }
    while (this.#position < eventCount && this.#step(eventCount - this.#position));
    if (!this.#state) throw new Error('A run cannot be shown before its first event.');
    return { state: this.#state, story: this.#story, moment: this.#moment(this.#state) };
  }

  get #position(): number {
    return this.#state?.facts.eventCount ?? 0;
  }

  /** Folds up to that many events of one commit, as if they had been a commit of their own. */
  #step(maxEvents: number): boolean {
    const commit = this.#commits[this.#index];
    if (!commit) return false;
    const part = {
      ...partOf(commit, this.#offset, maxEvents),
      sequence: (this.#state?.facts.sequence ?? 0) + 1,
    };
    this.#state = applyCommit(this.#state, part);
    extendStory(this.#story, part);
    this.#offset += part.events.length;
    if (this.#offset === commit.events.length) [this.#index, this.#offset] = [this.#index + 1, 0];
    return true;
  }

  #moment({ facts }: RunState): Moment {
    const [current, previous] = this.#rows(-1);
    const [next] = this.#rows(1);
    const { event, node_id, name, value, error } = current?.row ?? {};
    return {
      timeUs: facts.lastUs,
      description: [event, node_id, name, value, error].filter((cell) => cell !== undefined).join(' '),
      previous: previous?.at,
      next: next?.at,
    };
  }

  /** The trace's rows from here on, forward or back, each with its place. */
  *#rows(direction: 1 | -1) {
    let at = direction > 0 ? this.#position + 1 : this.#position;
    let offset = direction > 0 ? this.#offset : this.#offset - 1;
    for (let index = this.#index; index >= 0 && index <= this.#commits.length; index += direction) {
      const commit = this.#commits[index];
      for (; commit && offset >= 0 && offset < commit.events.length; offset += direction, at += direction) {
        for (const row of rowsOf(partOf(commit, offset, 1))) yield { at, row };
      }
      offset = direction > 0 ? 0 : (this.#commits[index - 1]?.events.length ?? 0) - 1;
    }
  }
}

function partOf(commit: Commit, offset: number, maxEvents: number): Commit {
  return { ...commit, atUs: commit.atUs + offset, events: commit.events.slice(offset, offset + maxEvents) };
}
