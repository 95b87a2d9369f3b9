import type { BookkeepingEvent } from '../events.ts';
import { addTasks, allProgress, rebuild } from '../net/build.ts';
import { nodeOf, offspringOf } from '../net/relatives.ts';
import { patchProgress, setProgress, tally } from '../net/update.ts';
import { unwireWait, wireWait } from '../net/wire.ts';
import type { OpenTry, RunNode, RunState } from '../state.ts';
import { textIdsOf } from '../texts.ts';
import { carryOver, dropResult } from './carry.ts';
import { patchFacts } from './life.ts';

export function evolveBookkeeping(state: RunState, event: BookkeepingEvent): void {
  const { journal, facts, net } = state;
  switch (event.type) {
    case 'plan.sheets':
      rebuild(state, { facts: { ...facts, sheets: { ...facts.sheets, ...event.sheets } } });
      break;
    case 'plan.add':
      addTasks(state, { by: event.by, tasks: event.tasks });
      break;
    case 'plan.retire':
      retire(state, nodeOf(net, { id: event.by }));
      break;
    case 'plan.distrust':
      distrust(state, event.of, event.reason);
      break;
    case 'plan.options':
      patchFacts(state, { options: event.options });
      break;
    case 'text.send':
      journal.put(state.texts, event.id, event.text);
      journal.include(state.sent, event.id, true);
      break;
    case 'launch.recall':
      for (const launch of event.launches) recall(state, launch, event.killer);
      break;
    case 'launch.wait': {
      const { launch, line, ask, needs } = event;
      const node = patchOpen(state, launch, ({ waits = [] }) => ({ line, waits: [...waits, { ask, needs }] }));
      wireWait(state, node, launch, ask, needs);
      break;
    }
    case 'launch.answer':
      answer(state, event);
      break;
    case 'site.hello':
      hello(state, event);
      break;
    case 'site.heard':
      patchFacts(state, { heard: { session: facts.heard.session, batch: event.batch } });
      break;
    case 'site.look':
      patchFacts(state, { look: { look: event.look, versions: event.versions } });
      break;
    case 'site.seen':
      patchFacts(state, { look: undefined });
      break;
    case 'site.watch':
    case 'site.found':
      for (const path of event.paths) noteFile(state, path, event.type === 'site.found');
      break;
    case 'time.reach':
      reach(state, event.timeUs);
      break;
  }
}

function retire(state: RunState, adder: RunNode): void {
  const progress = carryOver(state, offspringOf(adder), allProgress(state));
  const additions = [...new Set(state.additions.values())].filter(({ by }) => by !== adder.planned.id);
  rebuild(state, { progress, additions });
}

function distrust(state: RunState, id: string, reason: string): void {
  const node = state.net.nodes.get(id);
  const absent = state.absent.get(id);
  if (node) setProgress(state, node, dropResult(node.progress, reason));
  else if (absent) state.journal.put(state.absent, id, dropResult(absent, reason));
}

function recall(state: RunState, launch: number, killer: string | undefined): void {
  const node = patchOpen(state, launch, () => (killer ? { recall: 'kill', killer } : { recall: 'withdraw' }));
  if (killer) patchProgress(state, node, { status: 'stopping' });
}

/** A sync repeats a try's latest answers. Earlier ones were read long ago, or the try could not have asked again. */
const ANSWERS_KEPT = 256;

function answer(state: RunState, event: Extract<BookkeepingEvent, { type: 'launch.answer' }>): void {
  const { launch, ask } = event.answer;
  unwireWait(state, launch, ask);
  patchOpen(state, launch, ({ line, waits, answers = [] }) => ({
    line: event.line ?? line,
    waits: waits?.filter((wait) => wait.ask !== ask),
    answers: [...answers.slice(1 - ANSWERS_KEPT), event.answer],
  }));
}

function hello(state: RunState, { nonce, host }: { nonce: string; host: string }): void {
  patchFacts(state, { agent: { nonce, host }, heard: { session: state.facts.heard.session + 1, batch: 0 } });
  const inSync = [...state.net.open.values()].flatMap(({ progress }) => textIdsOf(progress.open?.launch));
  state.journal.set(state, 'sent', new Set(inSync));
}

function noteFile(state: RunState, path: string, isFound: boolean): void {
  const { journal, net } = state;
  journal.put(state.files, path, isFound ? 'found' : 'watched');
  journal.include(net.unwatched, path, false);
  if (!isFound) return;
  for (const gate of net.fileGates.get(path) ?? []) tally(state, gate, 'waiting', 'met');
  journal.put(net.fileGates, path, undefined);
}

function reach(state: RunState, reachedUs: number): void {
  patchFacts(state, { reachedUs });
  for (const [timeUs, waiting] of [...state.net.timers]) {
    if (timeUs > reachedUs) continue;
    for (const waiter of [...waiting]) {
      if ('planned' in waiter) patchProgress(state, waiter, { retryUs: undefined });
      else tally(state, waiter, 'waiting', 'met');
    }
    state.journal.put(state.net.timers, timeUs, undefined);
  }
}

function patchOpen(state: RunState, launch: number, change: (open: OpenTry) => Partial<OpenTry>): RunNode {
  const node = state.net.open.get(launch);
  const open = node?.progress.open;
  if (!node || !open) throw new Error(`The log names launch ${launch}, which is not open.`);
  patchProgress(state, node, { open: { ...open, ...change(open) } });
  return node;
}
