import { Refusal } from '../refusal.ts';
import { unknownRun } from '../run/decide/denial.ts';
import type { Commit, Summary } from '../run/events.ts';
import { applyCommit } from '../run/evolve.ts';
import type { RunState } from '../run/state.ts';
import type { LogReader } from '../services/ports.ts';
import { createHistory, type History, recordCommit } from './history.ts';

/** A run as it stands, or as it stood at the end of an attempt, with all its tries until then. */
export interface Past {
  state: RunState;
  history: History;
}

/** Folds the whole log, since a snapshot has no history. */
export async function readPast(log: LogReader, runId: string, attempt?: number): Promise<Past> {
  const history = createHistory();
  return { state: await foldLog(log, runId, attempt, (commit) => recordCommit(history, commit)), history };
}

/** The state at the end of that attempt, or the latest. `onCommit` sees each commit on the way. */
export async function foldLog(
  log: LogReader,
  runId: string,
  attempt: number | undefined,
  onCommit: (commit: Commit) => void,
): Promise<RunState> {
  const last = checkAttempt(await summaryOf(log, runId), attempt);
  let state: RunState | undefined;
  for await (const commit of commitsUntil(log.read(runId, 0), last)) {
    state = applyCommit(state, commit);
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
