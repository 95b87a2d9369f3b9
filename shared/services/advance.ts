import type { Clock } from '../clock.ts';
import type { Reply } from '../protocol/commands.ts';
import { type Decision, type Input, propose } from '../run/decide.ts';
import { type Commit, hasEnded } from '../run/events.ts';
import { snapshotOf } from '../run/snapshot.ts';
import type { RunState } from '../run/state.ts';
import { catchUp, fromSnapshot } from './load.ts';
import type { EventLog, RunIndex, Sites, Snapshots } from './ports.ts';

export interface AdvancePorts {
  log: EventLog;
  clock: Clock;
  sites: Sites;
  snapshots?: Snapshots;
  index?: RunIndex;
  /** No one else appends, as for the owner of an embedded log, so a state once loaded is never behind. */
  isOnlyWriter?: boolean;
}

export interface Outcome {
  reply?: Reply;
  /** One, or none if nothing changed. */
  commits: Commit[];
  /** The run after them. It is the writer's own, and goes on changing. */
  state?: RunState;
}

export type Advance = (runId: string, input: Input) => Promise<Outcome>;

const MAX_CONFLICTS = 100;
const MAX_WARM_NODES = 300_000;
const MAX_WARM_RUNS = 500;

/** The only writer: load, decide, append if the sequence number is new, and on a conflict catch up and decide again. */
export function createAdvance(ports: AdvancePorts, warm = new Map<string, RunState>()): Advance {
  let turn: Promise<unknown> = Promise.resolve();

  const advance = async (runId: string, input: Input): Promise<Outcome> => {
    const { state, commit, reply, response } = await write(ports, warm, runId, input);
    if (state && response) await ports.sites.send(state.facts.site, response);
    if (state && commit) await keepDerived(ports, state, commit);
    evict(warm);
    return { reply, commits: commit ? [commit] : [], state };
  };
  // A proposal shows in the state until its append has answered, so calls take turns.
  return (runId, input) => {
    const outcome = turn.then(() => advance(runId, input));
    turn = outcome.catch(() => undefined);
    return outcome;
  };
}

async function write(ports: AdvancePorts, warm: Map<string, RunState>, runId: string, input: Input) {
  let state = warm.get(runId);
  // A warm state is tried as it is, since the append's condition shows whether it was behind.
  let isFresh = state !== undefined && ports.isOnlyWriter === true;
  for (let conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++) {
    if (!state || conflicts > 0) {
      // A fold that throws halfway leaves a state that is no one's, so it is not warm meanwhile.
      warm.delete(runId);
      state = await catchUp(ports.log, runId, state ?? (await fromSnapshot(ports, runId)));
      if (state) warm.set(runId, state);
      isFresh = true;
    }
    const landed = await decideAndAppend(ports, state, runId, input, isFresh);
    if (!landed) continue;
    warm.delete(runId);
    if (landed.state) warm.set(runId, landed.state);
    return landed;
  }
  throw new Error(`Run "${runId}" was changed by others ${MAX_CONFLICTS} times in a row. Try again.`);
}

async function decideAndAppend(
  { log, clock, index }: AdvancePorts,
  state: RunState | undefined,
  runId: string,
  input: Input,
  isFresh: boolean,
): Promise<(Decision & { state?: RunState }) | undefined> {
  const proposal = propose(state, runId, input, clock.nowUs());
  const { commit } = proposal;
  let hasLanded = false;
  try {
    if (commit && isFirstOfAttempt(commit)) await index?.activate(runId, commit.atUs);
    hasLanded = commit ? (await log.append(commit)) === 'appended' : isFresh;
  } finally {
    if (!hasLanded) proposal.undo();
  }
  return hasLanded ? { ...proposal, state: proposal.keep() } : undefined;
}

/** The commit stands whatever happens here: sweep records what was missed, and a snapshot only saves time. */
async function keepDerived(ports: AdvancePorts, state: RunState, commit: Commit): Promise<void> {
  const { summary, sequence } = commit;
  const isEdge = isFirstOfAttempt(commit) || hasEnded(summary.status);
  const { index, snapshots } = ports;
  const isSnapshotWanted = snapshots !== undefined && isSnapshotDue(ports, state, commit);
  if (!isEdge && !isSnapshotWanted) return;
  await Promise.allSettled([
    isEdge && index?.record(summary, sequence),
    isSnapshotWanted && snapshots.save(summary.run.id, snapshotOf(state)),
  ]);
}

const MIN_EVENTS_FOR_SNAPSHOT = 5000;

/** Spaced by the run's size, so that all of a run's snapshots together cost a fixed multiple of one. */
function isSnapshotDue({ isOnlyWriter }: AdvancePorts, { facts, net }: RunState, { events }: Commit): boolean {
  if (hasEnded(facts.status)) return facts.eventCount >= MIN_EVENTS_FOR_SNAPSHOT;
  const interval = isOnlyWriter
    ? Math.max(100_000, net.nodes.size)
    : Math.max(MIN_EVENTS_FOR_SNAPSHOT, net.nodes.size / 8);
  return Math.floor(facts.eventCount / interval) > Math.floor((facts.eventCount - events.length) / interval);
}

function isFirstOfAttempt({ sequence, summary }: Commit): boolean {
  return sequence === summary.attemptSequence;
}

/** Drops the runs that were used longest ago, but never the latest. */
function evict(warm: Map<string, RunState>): void {
  let nodes = 0;
  for (const { net } of warm.values()) nodes += net.nodes.size;
  for (const [runId, { net }] of warm) {
    if (warm.size === 1 || (nodes <= MAX_WARM_NODES && warm.size <= MAX_WARM_RUNS)) return;
    warm.delete(runId);
    nodes -= net.nodes.size;
  }
}
