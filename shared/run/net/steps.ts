import { areNodeNeedsMet, verdictOf } from '../gates.ts';
import type { RunNode } from '../state.ts';

/** `pass` ends a checkpoint or an off node. `reset` returns a node that never ran to pending. */
export type Step = 'launch' | 'recall' | 'skip' | 'pass' | 'reset';

/** What the node's own progress and needs call for, whatever the rest of the run is doing. */
export function nextStep(node: RunNode): Step | undefined {
  const { status, open, work, hold } = node.progress;
  const verdict = verdictOf(node.gate);

  if (open) {
    const isWanted = verdict === 'met' && !hold && !isDormant(node);
    return open.line === 0 && !open.recall && !isWanted ? 'recall' : undefined;
  }
  if (status === 'pending') {
    if (verdict === 'never') return 'skip';
    return verdict === 'met' ? stepWhenMet(node) : undefined;
  }
  // A checkpoint is only its needs, so it must not let others through while one of them runs again.
  if (work?.recipe.script === '') return work.forced || areNodeNeedsMet(node.gate) ? undefined : 'reset';
  return status === 'skipped' && verdict !== 'never' ? 'reset' : undefined;
}

function stepWhenMet(node: RunNode): Step | undefined {
  const { planned, progress } = node;
  const isBlocked = progress.hold || progress.unjudged || progress.retryUs || planned.awaitsTable || node.brood;
  if (isBlocked || isDormant(node)) return undefined;
  return planned.off || planned.task.script === undefined ? 'pass' : 'launch';
}

/** Whether it was added by a node that is now to run again. */
function isDormant(node: RunNode): boolean {
  for (let adder = node.adder; adder; adder = adder.adder) {
    if (adder.progress.status === 'pending') return true;
  }
  return false;
}
