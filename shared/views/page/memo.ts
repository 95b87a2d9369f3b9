import type { RunState } from '../../run/state.ts';

/** Keeps what follows from a run's graph alone, until the graph is replaced or grows. */
export function perShape<Value>(compute: (state: RunState) => Value): (state: RunState) => Value {
  return memoize(compute, ({ net }) => [net.nodes, net.nodes.size]);
}

/** Keeps what follows from a run's state, until its next event. */
export function perEvent<Value>(compute: (state: RunState) => Value): (state: RunState) => Value {
  return memoize(compute, (state) => [state, state.facts.eventCount]);
}

function memoize<Value>(compute: (state: RunState) => Value, keyOf: (state: RunState) => [object, number]) {
  const kept = new WeakMap<object, { version: number; value: Value }>();
  return (state: RunState): Value => {
    const [owner, version] = keyOf(state);
    const found = kept.get(owner);
    if (found?.version === version) return found.value;
    const value = compute(state);
    kept.set(owner, { version, value });
    return value;
  };
}
