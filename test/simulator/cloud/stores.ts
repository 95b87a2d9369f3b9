import type { Commit } from '../../../shared/run/events.ts';
import type { EventLog, RunIndex, Snapshots, Traces } from '../../../shared/services/ports.ts';
import type { Actor } from '../world/actor.ts';
import { Fault, RUN, type World } from '../world/world.ts';

const PAGE = 25;
const MAX_COMMITS = 3000;

/** The tables and the bucket, for one run. */
export class Stores {
  readonly commits: Commit[] = [];
  readonly traces = new Map<number, { text: string; sequence: number; version: string }>();
  publishedAttempt = 0;
  snapshot: string | undefined;
  activatedUs: number | undefined;

  constructor(
    private readonly world: World,
    private readonly onCommit: (commit: Commit) => void,
  ) {}

  viewOf(actor: Actor): { log: EventLog; traces: Traces; snapshots: Snapshots; index: RunIndex } {
    const snapshots: Snapshots = {
      load: () => actor.call(() => this.snapshot && JSON.parse(this.snapshot)),
      save: async (_, snapshot) => {
        const text = JSON.stringify(snapshot);
        this.snapshot = await actor.call(() => text);
      },
    };
    return { log: this.#log(actor), traces: this.#traces(actor), index: this.#index(actor), snapshots };
  }

  #log(actor: Actor): EventLog {
    const { commits } = this;
    return {
      async *read(_, after) {
        for (let from = after; ; from += PAGE) {
          const page = await actor.call(() => commits.slice(from, from + PAGE));
          if (page.length > 0) yield page;
          if (page.length < PAGE) return;
        }
      },
      last: () => actor.call(() => commits.at(-1)),
      append: (commit) =>
        actor.call(() => {
          if (commit.sequence <= commits.length) return 'conflict';
          const stored = JSON.parse(JSON.stringify(commit));
          commits.push(stored);
          this.world.expect(commits.length < MAX_COMMITS, '8: the log comes to rest', () =>
            JSON.stringify(stored.events),
          );
          this.onCommit(stored);
          return 'appended';
        }),
    };
  }

  #traces(actor: Actor): Traces {
    const { traces, world } = this;
    return {
      position: (_, attempt) => actor.call(() => traces.get(attempt)),
      extend: (_, attempt, { text, sequence }, from) =>
        actor.call(() => {
          if (world.strikes('traceUnwritable')) throw new Fault('access denied');
          const stored = traces.get(attempt);
          if (stored?.version !== from?.version) return 'conflict';
          traces.set(attempt, { text: (stored?.text ?? '') + text, sequence, version: world.random.id() });
          return 'written';
        }),
      publish: (_, attempt) =>
        actor.call(() => {
          this.publishedAttempt = Math.max(this.publishedAttempt, attempt);
        }),
    };
  }

  #index(actor: Actor): RunIndex {
    return {
      activate: (_, nowUs) =>
        actor.call(() => {
          this.activatedUs = nowUs;
        }),
      active: () =>
        actor.call(() => (this.activatedUs === undefined ? [] : [{ runId: RUN, activatedUs: this.activatedUs }])),
      retire: (_, activatedUs) =>
        actor.call(() => {
          if (this.activatedUs === activatedUs) this.activatedUs = undefined;
        }),
      record: () => actor.call(() => {}),
    };
  }
}
