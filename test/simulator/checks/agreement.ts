import { isDeepStrictEqual } from 'node:util';
import type { Commit } from '../../../shared/run/events.ts';
import { applyCommit } from '../../../shared/run/evolve.ts';
import { allProgress } from '../../../shared/run/net/build.ts';
import { restore, snapshotOf } from '../../../shared/run/snapshot.ts';
import type { Gate, RunNode, RunState } from '../../../shared/run/state.ts';
import type { World } from '../world/world.ts';

/** A writer's warm state, with all that it has proposed and undone, must be the one that a cold start would load. */
export function checkAgreement(world: World, warm: RunState, commits: Commit[]): void {
  const folded = commits.slice(0, warm.facts.sequence).reduce<RunState | undefined>(applyCommit, undefined);
  const restored = restore(JSON.parse(JSON.stringify(snapshotOf(warm))));
  const expected = portraitOf(warm);
  world.count('states compared');
  for (const [source, state] of Object.entries({ log: folded, snapshot: restored })) {
    for (const [part, value] of Object.entries(portraitOf(state as RunState))) {
      const detail = () => `${part}: ${JSON.stringify(value)}\nwarm: ${JSON.stringify(expected[part])}`;
      world.expect(isDeepStrictEqual(value, expected[part]), `the warm state agrees with the ${source}`, detail);
    }
  }
}

/** All that a decision can depend on, less the order of what has none. */
function portraitOf(state: RunState): Record<string, unknown> {
  const { net } = state;
  const ids = (nodes: Iterable<RunNode>) => Array.from(nodes, ({ planned }) => planned.id).sort();
  const counts = (gate?: Gate): unknown => gate && [gate.size, gate.met, gate.never, gate.children.map(counts)];
  const byKey = <Value>(map: Iterable<[string | number, Value]>, show = (value: Value): unknown => value) =>
    Object.fromEntries(Array.from(map, ([key, value]) => [key, show(value)]));
  const { progress: _, texts, requests, files, sent, ...rest } = snapshotOf(state);
  const portrait = {
    ...rest,
    facts: { ...rest.facts, definition: rest.facts.definition.digest },
    ...{ progress: byKey(allProgress(state)), texts: byKey(texts), requests: byKey(requests), files: byKey(files) },
    ...{ sent: sent.sort(), counts: net.counts, unwatched: [...net.unwatched].sort() },
    ...{ due: ids(net.due), unjudged: ids(net.unjudged), retiring: ids(net.retiring), open: ids(net.open.values()) },
    gates: byKey(net.nodes, ({ gate, brood }) => [gate, brood?.done, brood?.ended].map(counts)),
    taken: byKey(net.taken, (count) => count || undefined),
    queues: byKey(net.queues, ({ nodes }) => ids(nodes)),
    timers: byKey(net.timers, () => true),
    deadlines: byKey(net.deadlines, ids),
    fileGates: byKey(net.fileGates, () => true),
    waits: byKey(net.waits, ({ gate }) => counts(gate)),
  };
  return JSON.parse(JSON.stringify(portrait));
}
