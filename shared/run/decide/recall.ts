import type { RunNode } from '../state.ts';
import { about, type Draft } from './draft.ts';

/** Takes back those launches that have not started. With a `killer`, those that have are killed. */
export function recall(draft: Draft, nodes: RunNode[], killer?: string): void {
  const launches: number[] = [];
  for (const { progress } of nodes) {
    const { open } = progress;
    if (open && (killer ? open.recall !== 'kill' : open.line === 0 && !open.recall)) launches.push(open.launch.id);
  }
  if (launches.length === 0) return;
  draft.emit({ type: 'launch.recall', launches, killer });
  // No agent has said hello in this attempt, so none holds a launch, and a dark site need not be waited for.
  if (!draft.state.facts.agent) for (const node of nodes) takeBack(draft, node);
}

/** Its launch never started, and never will. */
export function takeBack(draft: Draft, node: RunNode, observedUs?: number): void {
  const killer = draft.state.facts.cancel ? undefined : node.progress.open?.killer;
  if (killer) draft.emit({ type: 'node.stopped', ...about(node), observedUs, reason: `${killer} before it started` });
  else draft.emit({ type: 'node.withdraw', ...about(node), observedUs });
}
