import { type Commit, FORMAT, type RunEvent } from './events.ts';
import { evolveBookkeeping } from './evolve/bookkeeping.ts';
import { beginRun, evolveOperator, evolveRun, patchFacts } from './evolve/life.ts';
import { evolveNode } from './evolve/node.ts';
import type { RunState } from './state.ts';

/** Folds one commit into the state, in place. A run's first commit makes the state. */
export function applyCommit(before: RunState | undefined, commit: Commit): RunState {
  const { run } = commit.summary;
  if (commit.format !== FORMAT) {
    throw new Error(`Run "${run.id}" is stored in format ${commit.format}. Upgrade Headwater to open it.`);
  }
  const expected = (before?.facts.sequence ?? 0) + 1;
  if (commit.sequence !== expected) {
    throw new Error(`The log of run "${run.id}" has commit ${commit.sequence} where ${expected} should be.`);
  }
  let state = before;
  let atUs = commit.atUs;
  for (const event of commit.events) state = evolve(state, event, atUs++);
  if (!state) throw new Error(`The log of run "${run.id}" starts with an empty commit.`);
  closeCommit(state, commit);
  return state;
}

/** Takes in what a commit says besides its events. */
export function closeCommit(state: RunState, { sequence, atUs, events, summary, request }: Commit): void {
  const eventCount = state.facts.eventCount + events.length;
  patchFacts(state, { sequence, eventCount, lastUs: atUs + events.length - 1, orders: summary.orders });
  if (request) state.journal.put(state.requests, request.id, request.message);
}

export function evolve(state: RunState | undefined, event: RunEvent, atUs: number): RunState {
  if (event.type === 'run.begin') return beginRun(event, atUs);
  if (!state) throw new Error(`A log must start with run.begin, not ${event.type}.`);
  if (isOf(event, 'node.')) evolveNode(state, event);
  else if (isOf(event, 'operator.')) evolveOperator(state, event);
  else if (isOf(event, 'run.') || isOf(event, 'cache.')) evolveRun(state, event, atUs);
  else evolveBookkeeping(state, event);
  return state;
}

function isOf<Event extends RunEvent, Prefix extends string>(
  event: Event,
  prefix: Prefix,
): event is Extract<Event, { type: `${Prefix}${string}` }> {
  return event.type.startsWith(prefix);
}
