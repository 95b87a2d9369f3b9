import type { Definition, Request, Resume } from '../../../protocol/commands.ts';
import { Refusal } from '../../../refusal.ts';
import { plural } from '../../../views/words.ts';
import { describeOperator } from '../../evolve/life.ts';
import { listed } from '../../listed.ts';
import { selectNodes } from '../../select.ts';
import type { RunNode } from '../../state.ts';
import { isSame } from '../changes.ts';
import { about, type Draft } from '../draft.ts';
import { forceDone } from './repair.ts';

/** Starts the next attempt. Returns the nodes that were done, less those that are asked to run again. */
export function resume(draft: Draft, request: Request, command: Resume): Set<string> {
  const { state } = draft;
  const requested = selectNodes(state, command.rerun ?? []).map(({ planned }) => planned.id);
  const before = new Set([...state.net.nodes.values()].filter(hasRun).map(({ planned }) => planned.id));
  const definition = isSameDefinition(command.definition, state.facts.definition) ? undefined : command.definition;
  draft.emit({ type: 'run.resume', who: request.who, options: command.options, definition });
  if (command.fresh) draft.emit({ type: 'cache.reset' });
  for (const node of requested) {
    before.delete(node);
    draft.emit({ type: 'operator.rerun', who: request.who, reason: request.reason, node });
    draft.emit({ type: 'plan.distrust', of: node, reason: `requested: by ${describeOperator(request)}` });
  }
  return before;
}

/** What remains of a resume once every earlier result has been judged. */
export function finishResume(draft: Draft, request: Request, command: Resume, before: Set<string>): string {
  const { state } = draft;
  const nodes = [...state.net.nodes.values()];
  const changed = nodes.filter(({ planned, progress }) => before.has(planned.id) && progress.status !== 'done');
  if (command.strict && changed.length > 0) {
    const reasons = changed.map(
      ({ planned, progress }) => `${planned.id} (${progress.rerunReason ?? 'upstream reran'})`,
    );
    throw new Refusal({
      cause: `${plural(changed.length, 'done node')} would run again: ${listed(reasons, 10)}`,
      remedy: 'Undo the change, or resume without --strict. Nothing was started.',
    });
  }
  for (const node of selectNodes(state, command.complete ?? [])) {
    if (node.progress.status !== 'pending' || node.planned.awaitsTable) continue;
    draft.emit({ type: 'operator.complete', who: request.who, reason: request.reason, ...about(node) });
    forceDone(draft, node);
  }
  const reused = nodes.filter(({ progress }) => progress.reused).length;
  return `Started attempt ${state.facts.attempt} of run ${draft.runId}, reusing ${reused} of ${plural(nodes.length, 'node')}.`;
}

/** The digest stands for the workflow, which may be megabytes. */
function isSameDefinition(one: Definition, other: Definition): boolean {
  return isSame({ ...one, workflow: undefined }, { ...other, workflow: undefined });
}

function hasRun({ planned, progress }: RunNode): boolean {
  return progress.status === 'done' && planned.task.script !== undefined;
}
