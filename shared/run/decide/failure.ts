import type { Failure } from '../../protocol/reports.ts';
import type { TryEnd } from '../events.ts';
import { verdictOf } from '../gates.ts';
import { lineOf } from '../net/relatives.ts';
import type { Gate, RunNode, RunState } from '../state.ts';
import { about, type Draft } from './draft.ts';
import { recall } from './recall.ts';

/** Records a failure, and what follows from it: another try, a halt, or neither. */
export function fail(draft: Draft, node: RunNode, failure: Failure, end: TryEnd & { observedUs?: number } = {}): void {
  const { state } = draft;
  const { retries = 0, retryWaitMs } = node.planned.task;
  draft.emit({ type: 'node.failed', ...about(node), ...end, failure });
  if (state.facts.halt || state.facts.cancel) return;

  if (node.progress.failures <= retries && failure.kind !== 'refused') {
    const notBeforeUs = retryWaitMs ? draft.nowUs + Math.round(retryWaitMs * 1000) : undefined;
    draft.emit({ type: 'node.retry', ...about(node), notBeforeUs });
  } else if (stopsOnFailure(state) && !isTolerated(node)) {
    draft.emit({ type: 'run.halt', cause: `${node.planned.id} failed` });
    recall(draft, [...state.net.open.values()]);
  }
}

export function stopsOnFailure({ facts }: RunState): boolean {
  return facts.definition.workflow.onFailure === 'stop' && !facts.options.keepGoing;
}

/** Whether it has dependants, and all of them can still run if it fails. Its adders' dependants are its own too. */
export function isTolerated(node: RunNode): boolean {
  const needs = lineOf(node).flatMap((next) =>
    next.feeds.filter(({ parents, shallow }) => parents.length > 0 && (next === node || !shallow)),
  );
  return needs.length > 0 && needs.every(canDoWithout);
}

function canDoWithout({ need, parents }: Gate): boolean {
  if (need?.kind === 'nodes' && need.until.kind === 'ended') return true;
  return parents.every((parent) => parent.need?.kind === 'any' && verdictOf(parent) !== 'never');
}
