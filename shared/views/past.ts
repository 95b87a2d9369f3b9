import { Refusal } from '../refusal.ts';
import { unknownRun } from '../run/decide/denial.ts';
import type { Commit, Summary } from '../run/events.ts';
import { applyCommit } from '../run/evolve.ts';
import type { RunState } from '../run/state.ts';
import { fromSnapshot, type Store } from '../services/load.ts';
import type { LogReader } from '../services/ports.ts';
import { createHistory, type History, recordCommit } from './history.ts';

/** A run as it stands, or as it stood at the end of an attempt, with all its tries until then. */
export interface Past {
  state: RunState;
  history: History;
}

/** Reads the whole log, since a snapshot has no history. */
export async function readPast(store: Store, runId: string, attempt?: number): Promise<Past> {
  const history = createHistory();
  return { state: await foldLog(store, runId, attempt, (commit) => recordCommit(history, commit)), history };
}

/** The state at the end of that attempt, or the latest. `onCommit` sees each commit on the way. */
export async function foldLog(
  store: Store,
  runId: string,
  attempt: number | undefined,
  onCommit: (commit: Commit) => void,
): Promise<RunState> {
  const summary = await summaryOf(store.log, runId);
  const last = checkAttempt(summary, attempt);
  const snapshot = last === summary.attempt ? await fromSnapshot(store, runId) : undefined;
  // The run may have been resumed between the two looks.
  let state = snapshot && snapshot.facts.attempt <= last ? snapshot : undefined;
  for await (const commit of commitsUntil(store.log.read(runId, 0), last)) {
    if (commit.sequence > (state?.facts.sequence ?? 0)) state = applyCommit(state, commit);
    onCommit(commit);
  }
  if (!state) throw unknownRun(runId);
  return state;
}

export async function summaryOf(log: LogReader, runId: string): Promise<Summary> {
  const last = await log.last(runId);
  if (!last) throw unknownRun(runId);
  return last.summary;
}

/** The attempt that was asked for, or the latest. */
export function checkAttempt({ run, attempt: latest }: Summary, attempt = latest): number {
  if (attempt >= 1 && attempt <= latest) return attempt;
  throw new Refusal({
    cause: `Run ${run.id} has no attempt ${attempt}`,
    remedy: latest === 1 ? 'It has had only attempt 1.' : `Choose one from 1 to ${latest}.`,
  });
}

async function* commitsUntil(pages: AsyncIterable<Commit[]>, attempt: number): AsyncIterable<Commit> {
  for await (const page of pages) {
    for (const commit of page) {
      if (commit.summary.attempt > attempt) return;
      yield commit;
    }
  }
}
