import type { Launch } from '../../protocol/orders.ts';
import type { Queue, RunNode, RunState } from '../state.ts';
import { listOf, scriptOf, type Text } from '../texts.ts';
import type { Draft } from './draft.ts';
import { isTolerated, stopsOnFailure } from './failure.ts';
import { lineageOf, recipeOf, valuesOf } from './recipe.ts';

/** Bounds each order, each sync and the cost of a cancel. No scheduler takes more from one user at once. */
const MAX_OPEN_LAUNCHES = 25_000;

/** Releases every ready node that the limits allow, by priority. The agent fits them to its cores or its queue. */
export function launchReady(draft: Draft): void {
  const { state } = draft;
  const queues = [...state.net.queues.values()].sort((one, other) => other.priority - one.priority);
  for (const queue of queues) {
    for (const node of queue.nodes) {
      if (state.net.open.size >= MAX_OPEN_LAUNCHES) return;
      if (!hasRoom(state, queue)) break;
      launch(draft, node);
    }
  }
}

function hasRoom({ net, facts }: RunState, { limits }: Queue): boolean {
  const sizes = facts.definition.workflow.limits;
  return limits.every((limit) => (net.taken.get(limit) ?? 0) < (sizes[limit] ?? Number.POSITIVE_INFINITY));
}

function launch(draft: Draft, node: RunNode): void {
  const { state } = draft;
  const { planned, progress } = node;
  const { task } = planned;
  const values = valuesOf(state, node);
  send(draft, scriptOf(task));
  for (const list of Object.values(values.lists ?? {})) send(draft, listOf(list));

  const forThisTry = (choices?: number[]) => choices?.[Math.min(progress.failures, choices.length - 1)];
  const sheets = state.net.graph.sources.filter(({ producer }) => producer === planned).map(({ path }) => path);
  const isLastTry = progress.failures >= (task.retries ?? 0);
  const { id, script, cwd, env, inputs, outputs, lists, placement } = recipeOf(state, node, values);
  const launch: Launch = {
    id,
    node: planned.id,
    try: progress.try + 1,
    script,
    cwd,
    env,
    inputs,
    outputs,
    lists,
    sheets: sheets.length > 0 ? sheets : undefined,
    cpus: forThisTry(task.cpus) ?? 1,
    memoryMb: forThisTry(task.memoryMb),
    timeSeconds: forThisTry(task.timeSeconds),
    placement,
    stopsRun: isLastTry && stopsOnFailure(state) && !isTolerated(node) ? true : undefined,
  };
  const { needs, unused } = lineageOf(node);
  draft.emit({ type: 'node.create', node: planned.id, script, try: launch.try, launch, needs, unused });
}

function send(draft: Draft, text: Text | undefined): void {
  if (text && !draft.state.sent.has(text.id)) draft.emit({ type: 'text.send', ...text });
}
