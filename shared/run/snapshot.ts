import { type Columns, fromColumns, toColumns } from './columns.ts';
import { allProgress, buildState } from './net/build.ts';
import type { Addition, RunFacts, RunState } from './state.ts';

/** Raise it whenever the state's shape changes. Snapshots of another shape are passed over. */
const SHAPE = 1;

/** A state as plain JSON. The net is left out, because rebuilding it is quicker than parsing it. */
export interface Snapshot {
  shape: number;
  facts: RunFacts;
  lastStamp: number;
  texts: [string, string][];
  sent: string[];
  requests: [string, string][];
  files: [string, 'watched' | 'found'][];
  additions: Addition[];
  progress: Columns;
}

export function snapshotOf(state: RunState): Snapshot {
  return {
    shape: SHAPE,
    facts: state.facts,
    lastStamp: state.net.lastStamp,
    texts: [...state.texts],
    sent: [...state.sent],
    requests: [...state.requests],
    files: [...state.files],
    additions: [...new Set(state.additions.values())],
    progress: toColumns(allProgress(state)),
  };
}

export function restore(snapshot: Snapshot): RunState | undefined {
  if (snapshot.shape !== SHAPE) return undefined;
  return {
    ...buildState({ ...snapshot, files: new Map(snapshot.files), progress: fromColumns(snapshot.progress) }),
    texts: new Map(snapshot.texts),
    sent: new Set(snapshot.sent),
    requests: new Map(snapshot.requests),
  };
}
