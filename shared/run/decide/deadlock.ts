import { isOver } from '../gates.ts';
import { listed } from '../listed.ts';
import type { RunState } from '../state.ts';
import type { Draft } from './draft.ts';

/** Why no wait can ever end, if all that runs is waiting and nothing else can move the run. */
export function deadlockOf(state: RunState): string | undefined {
  const { net, facts } = state;
  if (net.open.size > net.waits.size) return undefined;
  if ([...net.open.values()].some(({ progress }) => !progress.open?.waits?.length)) return undefined;
  // A cancelled run takes no release, so its hold is no reason to wait.
  if (facts.cancel) return `the run was cancelled by ${facts.cancel}`;
  if (facts.hold || facts.look) return undefined;
  if (facts.halt) return `the run launches nothing more, because ${facts.halt}`;
  return mayBeMovedFromOutside(state) ? undefined : 'deadlock: every running node waits, and nothing else can start';
}

/** Not every cycle shows when its last task is added: one may run through each alternative of an `any`. */
export function haltIfStuck(draft: Draft): void {
  const { net, facts } = draft.state;
  if (net.open.size > 0 || net.counts.pending === 0 || facts.halt || facts.cancel) return;
  if (facts.hold || facts.look || mayBeMovedFromOutside(draft.state)) return;
  const stuck = [...net.nodes].filter(([, { progress }]) => progress.status === 'pending').map(([id]) => id);
  draft.emit({ type: 'run.halt', cause: `of a deadlock: ${listed(stuck)} wait for each other` });
}

/** By a time, a file or a release. */
function mayBeMovedFromOutside({ net }: RunState): boolean {
  if (net.timers.size > 0 || net.fileGates.size > 0) return true;
  return [...net.nodes.values()].some(({ progress }) => progress.hold && !isOver(progress.status));
}
