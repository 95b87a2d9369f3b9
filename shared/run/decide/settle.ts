import { hasEnded } from '../events.ts';
import { hasSucceeded } from '../gates.ts';
import { offspringOf } from '../net/relatives.ts';
import { nextStep } from '../net/steps.ts';
import type { Gate, RunNode } from '../state.ts';
import { answerWaits } from './asks.ts';
import { whyNever } from './blame.ts';
import { deadlockOf, haltIfStuck } from './deadlock.ts';
import { about, type Draft } from './draft.ts';
import { launchReady } from './launch.ts';
import { recall } from './recall.ts';
import { OFF_REASON, untriedOf } from './recipe.ts';
import { askSite, isPlanCurrent } from './survey.ts';

/** Takes every step that now follows by itself, and ends the attempt if none can follow later. */
export function settle(draft: Draft): void {
  const { state } = draft;
  if (hasEnded(state.facts.status)) return;
  passTime(draft);
  do {
    takeDueSteps(draft);
    retireBroods(draft);
    askSite(draft);
  } while (state.net.due.size > 0);

  const { halt, cancel, hold } = state.facts;
  if (!halt && !cancel && !hold && isPlanCurrent(state)) launchReady(draft);
  if (state.net.waits.size > 0) answerWaits(draft, deadlockOf(state));
  if (state.net.unwatched.size > 0) draft.emit({ type: 'site.watch', paths: [...state.net.unwatched] });
  noteLateness(draft);
  haltIfStuck(draft);
  endIfOver(draft);
}

function passTime(draft: Draft): void {
  const isDue = [...draft.state.net.timers.keys()].some((timeUs) => timeUs <= draft.nowUs);
  if (isDue) draft.emit({ type: 'time.reach', timeUs: draft.nowUs });
}

function takeDueSteps(draft: Draft): void {
  const { state } = draft;
  const blamed = new Map<Gate, string>();
  const unwanted = new Set<RunNode>();
  // A set's iterator goes on to what is added meanwhile, so one loop follows each step's effects to the end.
  for (const node of state.net.due) {
    const step = nextStep(node);
    if (step === 'recall') unwanted.add(node);
    else if (step === 'pass') pass(draft, node);
    else if (step === 'skip')
      draft.emit({ type: 'node.abort', ...about(node), reason: whyNever(state.net, node.gate, blamed) });
    else draft.emit({ type: 'node.reset', ...about(node), reason: 'what it needs has changed' });
  }
  if (unwanted.size > 0)
    recall(
      draft,
      [...unwanted].filter((node) => nextStep(node) === 'recall'),
    );
}

function pass(draft: Draft, node: RunNode): void {
  const untried = untriedOf(draft.state, node);
  if (node.planned.off) draft.emit({ type: 'node.abort', ...about(node), reason: OFF_REASON, off: untried });
  else draft.emit({ type: 'node.completed', ...about(node), untried });
}

function retireBroods(draft: Draft): void {
  const isAtRest = (adder: RunNode) => offspringOf(adder).every(({ progress }) => !progress.open);
  // Each retirement rebuilds the net, so the next adder is looked for in the new one.
  while (draft.state.net.retiring.size > 0) {
    const adder = [...draft.state.net.retiring].find(isAtRest);
    if (!adder) return;
    draft.emit({ type: 'plan.retire', by: adder.planned.id });
  }
}

function noteLateness(draft: Draft): void {
  for (const [deadlineUs, nodes] of draft.state.net.deadlines) {
    if (deadlineUs > draft.nowUs) continue;
    for (const node of nodes) draft.emit({ type: 'node.late', ...about(node), deadlineUs });
  }
}

function endIfOver(draft: Draft): void {
  const { net, facts } = draft.state;
  const { halt, cancel, hold } = facts;
  if (net.open.size > 0) return;
  // A table that was made anew may have rows that are not nodes yet.
  const hasMore = net.counts.pending > 0 || !isPlanCurrent(draft.state);
  if (hasMore && !halt && !cancel) return;
  const nodes = [...net.nodes.values()];
  const isClean = !hasMore && nodes.every(({ progress }) => hasSucceeded(progress));
  // A hold gives its operator time for repairs.
  if (hold && !cancel && !isClean) return;

  const reason = cancel ? `the run was cancelled by ${cancel}` : `the run stopped launching, because ${halt}`;
  for (const node of nodes) {
    if (node.progress.status === 'pending') draft.emit({ type: 'node.abort', ...about(node), reason });
  }
  const status = isClean ? 'finished' : cancel ? 'stopped' : 'failed';
  draft.emit({ type: 'run.end', status, errors: net.counts.failed });
}
