import type { OperatorEvent, RunLifeEvent } from '../events.ts';
import { allProgress, buildState, rebuild } from '../net/build.ts';
import { nodeOf } from '../net/relatives.ts';
import { patchProgress } from '../net/update.ts';
import type { RunFacts, RunState } from '../state.ts';
import { carryOver, dropOverwritten, dropResult } from './carry.ts';

type Begin = Extract<RunLifeEvent, { type: 'run.begin' }>;

export function beginRun(event: Begin, atUs: number): RunState {
  const { run, site, definition, options, scheduledUs, trigger, files } = event;
  const facts: RunFacts = {
    ...{ run, site, definition, options, scheduledUs, trigger, files, sheets: {} },
    ...{ status: 'running', attempt: 1, attemptSequence: 1, startedUs: atUs },
    ...{ sequence: 0, eventCount: 0, lastUs: atUs, reachedUs: atUs, orders: 0, heard: { session: 0, batch: 0 } },
  };
  return buildState({ facts, files: new Map(), additions: [], progress: new Map(), lastStamp: 0 });
}

export function evolveRun(state: RunState, event: Exclude<RunLifeEvent, Begin>, atUs: number): void {
  switch (event.type) {
    case 'run.resume':
      resume(state, event, atUs);
      break;
    case 'cache.reset':
      rebuild(state, { progress: new Map([...allProgress(state)].map(([id, before]) => [id, dropResult(before)])) });
      break;
    case 'run.halt':
      patchFacts(state, { halt: event.cause });
      break;
    case 'run.end':
      patchFacts(state, { status: event.status, endedUs: atUs, refusal: event.refusal, look: undefined });
      break;
  }
}

function resume(state: RunState, event: Extract<RunLifeEvent, { type: 'run.resume' }>, atUs: number): void {
  const { run, site, scheduledUs, trigger, files, sequence, eventCount, lastUs, orders, heard, attempt } = state.facts;
  const { definition = state.facts.definition, options } = event;
  const facts: RunFacts = {
    ...{ run, site, definition, options, scheduledUs, trigger, files, sheets: {} },
    ...{ status: 'running', attempt: attempt + 1, attemptSequence: sequence + 1, startedUs: atUs },
    ...{ sequence, eventCount, lastUs, reachedUs: atUs, orders, heard },
  };
  const progress = carryOver(state, state.net.nodes.values(), new Map(state.absent));
  dropOverwritten(state, progress);
  rebuild(state, { facts, files: new Map(), additions: [], progress });
}

export function evolveOperator(state: RunState, event: OperatorEvent): void {
  const setHold = (hold: string | undefined): void => {
    if (event.node === undefined) patchFacts(state, { hold });
    else patchProgress(state, nodeOf(state.net, { id: event.node }), { hold });
  };
  switch (event.type) {
    case 'operator.cancel':
      patchFacts(state, { status: 'stopping', cancel: describeOperator(event) });
      break;
    case 'operator.hold':
      setHold(describeOperator(event));
      break;
    case 'operator.release':
      setHold(undefined);
      break;
    case 'operator.rerun':
    case 'operator.complete':
      patchFacts(state, { halt: undefined });
      break;
    case 'operator.reload':
      rebuild(state, { facts: { ...state.facts, definition: event.definition, sheets: event.sheets } });
      break;
    case 'operator.kill':
    case 'operator.signal':
      break;
  }
}

export function describeOperator({ who, reason }: { who: string; reason?: string }): string {
  return reason ? `${who} (${reason})` : who;
}

export function patchFacts(state: RunState, change: Partial<RunFacts>): void {
  state.journal.set(state, 'facts', { ...state.facts, ...change });
}
