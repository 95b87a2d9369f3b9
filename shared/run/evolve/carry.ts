import type { Task } from '../../workflow/workflow.ts';
import { hasSucceeded } from '../gates.ts';
import type { Progress, RunNode, RunState } from '../state.ts';

/** Turns each node's present into a past for the next attempt, or for the next time that it is added, to judge. */
export function carryOver(
  state: RunState,
  nodes: Iterable<RunNode>,
  into: Map<string, Progress>,
): Map<string, Progress> {
  const added = new Map<string, Task[][]>();
  for (const { by, tasks } of new Set(state.additions.values())) {
    if (!added.get(by)?.push(tasks)) added.set(by, [tasks]);
  }
  for (const [id, progress] of state.absent) into.set(id, carry(progress));
  for (const { planned, progress } of nodes) into.set(planned.id, carry(progress, added.get(planned.id)));
  return into;
}

function carry(progress: Progress, added?: Task[][]): Progress {
  const { work, signals, failure, status } = progress;
  const next: Progress = { status: 'pending', try: progress.try, failures: 0 };
  const earlier = work && hasSucceeded(progress) ? { ...work, signals, added } : progress.earlier;
  if (earlier) return { ...next, earlier, unjudged: true };

  const ending = failure?.cause ?? (status === 'stopped' ? progress.reason : undefined);
  const rerunReason = ending === undefined ? progress.rerunReason : `previous execution did not succeed: ${ending}`;
  return rerunReason === undefined ? next : { ...next, rerunReason, unjudged: true };
}

export function dropResult(progress: Progress, rerunReason = 'requested: all results were dropped'): Progress {
  return progress.earlier ? { ...progress, earlier: undefined, rerunReason } : progress;
}

/** While a node was out of the run, another may have been given its output. Its result would then be that one's file. */
export function dropOverwritten({ absent, net }: RunState, carried: Map<string, Progress>): void {
  const makers = new Map<string, string>();
  for (const id of absent.keys()) {
    for (const path of Object.values(carried.get(id)?.earlier?.recipe.outputs ?? {})) makers.set(path, id);
  }
  if (makers.size === 0) return;
  for (const [writer, { progress }] of net.nodes) {
    for (const path of Object.values(progress.work?.recipe.outputs ?? {})) {
      const id = makers.get(path);
      const past = id === undefined ? undefined : carried.get(id);
      if (id && past) carried.set(id, dropResult(past, `output missing: ${path} has since been written by ${writer}`));
    }
  }
}
