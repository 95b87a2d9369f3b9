import type { StatusLine } from '../../protocol/reports.ts';
import { Refusal } from '../../refusal.ts';
import type { Task } from '../../workflow/workflow.ts';
import { verdictOf } from '../gates.ts';
import type { RunNode, Wait } from '../state.ts';
import { whyNever } from './blame.ts';
import { growBrood } from './brood.ts';
import { about, type Draft } from './draft.ts';

/** `hw add`: all of its tasks are taken, or none. */
export function addTasks(
  draft: Draft,
  adder: RunNode,
  launch: number,
  said: Extract<StatusLine, { kind: 'add' }>,
): void {
  const by = adder.planned.id;
  const refusal = draft.tryTo(() => {
    const tasks = said.tasks.filter((task) => isNew(draft, by, task));
    if (tasks.length === 0) return;
    for (const node of growBrood(draft, adder, tasks)) draft.emit({ type: 'node.add', ...about(node), by });
  });
  const answer = { launch, ask: said.ask, refusal: refusal?.message, exitCode: refusal ? 2 : 0 } as const;
  draft.emit({ type: 'launch.answer', line: said.line, answer });
}

export function beginWait(
  draft: Draft,
  node: RunNode,
  launch: number,
  said: Extract<StatusLine, { kind: 'wait' }>,
): void {
  const { line, ask, needs } = said;
  const refusal = draft.tryTo(() => {
    draft.state.net.graph.resolve(node.planned, needs);
    draft.emit({ type: 'launch.wait', launch, line, ask, needs });
  });
  if (refusal)
    draft.emit({ type: 'launch.answer', line, answer: { launch, ask, refusal: refusal.message, exitCode: 2 } });
}

/** Answers each `hw wait` that is met or never can be. With `deadlock`, that is why the rest never can be. */
export function answerWaits(draft: Draft, deadlock?: string): void {
  const { net } = draft.state;
  for (const wait of [...net.waits.values()]) {
    const verdict = verdictOf(wait.gate);
    if (verdict === 'met') answer(draft, wait);
    else if (verdict === 'never') answer(draft, wait, whyNever(net, wait.gate));
    else if (deadlock) answer(draft, wait, deadlock);
  }
}

function answer(draft: Draft, { launch, ask }: Wait, refusal?: string): void {
  draft.emit({ type: 'launch.answer', answer: { launch, ask, refusal, exitCode: refusal ? 1 : 0 } });
}

function isNew({ state }: Draft, by: string, task: Task): boolean {
  const addition = state.additions.get(task.name);
  if (!addition) return true;
  const earlier = addition.tasks.find(({ name }) => name === task.name);
  if (addition.by === by && JSON.stringify(earlier) === JSON.stringify(task)) return false;
  throw new Refusal({
    cause: `a task "${task.name}" has already been added by ${addition.by}${addition.by === by ? ', and differs' : ''}`,
    remedy: 'Give this one another name.',
  });
}
