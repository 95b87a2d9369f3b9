import { unknownRun } from '../run/decide/denial.ts';
import { applyCommit } from '../run/evolve.ts';
import { restore } from '../run/snapshot.ts';
import type { RunState } from '../run/state.ts';
import type { LogReader, Snapshots } from './ports.ts';

export interface Store {
  log: LogReader;
  snapshots?: Pick<Snapshots, 'load'>;
}

export async function loadRun(store: Store, runId: string): Promise<RunState> {
  const state = await catchUp(store.log, runId, await fromSnapshot(store, runId));
  if (!state) throw unknownRun(runId);
  return state;
}

export async function fromSnapshot({ snapshots }: Store, runId: string): Promise<RunState | undefined> {
  // A snapshot only saves time. Whatever is wrong with it, the log has the truth.
  return snapshots
    ?.load(runId)
    .then((snapshot) => snapshot && restore(snapshot))
    .catch(() => undefined);
}

/** Folds in, in place, the commits that the state lacks. */
export async function catchUp(log: LogReader, runId: string, from?: RunState): Promise<RunState | undefined> {
  let state = from;
  for await (const commits of log.read(runId, from?.facts.sequence ?? 0)) {
    for (const commit of commits) state = applyCommit(state, commit);
  }
  return state;
}
