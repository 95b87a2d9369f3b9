import { setImmediate as letOthersRun } from 'node:timers/promises';
import { unknownRun } from '../../shared/run/decide/denial.ts';
import type { Commit } from '../../shared/run/events.ts';
import { applyCommit } from '../../shared/run/evolve.ts';
import type { RunState } from '../../shared/run/state.ts';
import type { Backend } from '../../shared/services/backend.ts';
import { loadRun } from '../../shared/services/load.ts';
import { Replay } from '../../shared/views/page/replay.ts';
import { createStory, extendStory, type Story } from '../../shared/views/page/story.ts';

interface Archive {
  commits: Commit[];
  story: Story;
  replay: Replay;
}

/** A run that a page shows. Its state comes quickly, from a snapshot; its whole log is read only when a view needs it. */
class WatchedRun {
  readonly #backend: Backend;
  readonly #runId: string;
  #state: RunState | undefined;
  #archive: Archive | undefined;
  #archiving: Promise<Archive> | undefined;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(backend: Backend, runId: string) {
    this.#backend = backend;
    this.#runId = runId;
  }

  /** As of the log's last commit. Calls take turns, since they fold into one state. */
  latest(): Promise<RunState> {
    const state = this.#turn.then(() => this.#catchUp());
    this.#turn = state.catch(() => undefined);
    return state;
  }

  /** As of the last time that it was brought up to date. */
  async state(): Promise<RunState> {
    return this.#state ?? this.latest();
  }

  async archive(): Promise<Archive> {
    this.#archiving ??= this.#readArchive().catch((error) => {
      this.#archiving = undefined;
      throw error;
    });
    return this.#archiving;
  }

  async #catchUp(): Promise<RunState> {
    const last = await this.#backend.log.last(this.#runId);
    if (!last) throw unknownRun(this.#runId);
    // A run may have been removed, and its id used again.
    if (this.#state && this.#state.facts.run.uid !== last.summary.run.uid) {
      [this.#state, this.#archive, this.#archiving] = [undefined, undefined, undefined];
    }
    this.#state ??= await loadRun(this.#backend, this.#runId);
    const [state, archive] = [this.#state, this.#archive];
    const after = Math.min(state.facts.sequence, archive?.commits.length ?? Infinity);
    if (after >= last.sequence) return state;
    for await (const commits of this.#backend.log.read(this.#runId, after)) {
      for (const commit of commits) {
        if (commit.sequence > state.facts.sequence) applyCommit(state, commit);
        if (archive && commit.sequence > archive.commits.length) file(archive, commit);
      }
    }
    return state;
  }

  async #readArchive(): Promise<Archive> {
    const commits: Commit[] = [];
    const archive = { commits, story: createStory(), replay: new Replay(commits) };
    for await (const page of this.#backend.log.read(this.#runId, 0)) {
      for (const commit of page) file(archive, commit);
      await letOthersRun();
    }
    this.#archive = archive;
    await this.latest();
    return archive;
  }
}

function file({ commits, story }: Archive, commit: Commit): void {
  commits.push(commit);
  extendStory(story, commit);
}

/** A large run's archive takes hundreds of megabytes. */
const MAX_WATCHED_RUNS = 4;

/** Keeps the runs that were looked at last. */
export function createWatcher(backend: Backend): (runId: string) => WatchedRun {
  const watched = new Map<string, WatchedRun>();
  return (runId) => {
    const run = watched.get(runId) ?? new WatchedRun(backend, runId);
    watched.delete(runId);
    watched.set(runId, run);
    for (const oldest of [...watched.keys()].slice(0, -MAX_WATCHED_RUNS)) watched.delete(oldest);
    return run;
  };
}
