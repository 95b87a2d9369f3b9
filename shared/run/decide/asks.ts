import type { StatusLine } from '../../protocol/reports.ts';
import { Refusal } from '../../refusal.ts';
import type { Task } from '../../workflow/workflow.ts';
import { isOver, verdictOf } from '../gates.ts';
import { leavesOf, lineOf, membersOf } from '../net/relatives.ts';
import type { Gate, Net, RunNode, Wait } from '../state.ts';
import { whyNever } from './blame.ts';
import { about, type Draft } from './draft.ts';

const MAX_ADDER_DEPTH = 500;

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
    const known = adder.brood?.nodes.length ?? 0;
    draft.emit({ type: 'plan.add', by, tasks });
    const added = adder.brood?.nodes.slice(known) ?? [];
    checkNeeds(draft.state.net, adder, added);
    for (const node of added) draft.emit({ type: 'node.add', ...about(node), by });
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

function checkNeeds(net: Net, adder: RunNode, added: RunNode[]): void {
  const line = new Set(lineOf(adder));
  if (line.size > MAX_ADDER_DEPTH) {
    throw new Refusal({
      cause: `tasks have added tasks more than ${MAX_ADDER_DEPTH} deep`,
      remedy: 'Let one task add them all, and wait for each with "hw wait".',
    });
  }
  const outside: RunNode[] = [];
  for (const gate of new Set(added.flatMap((node) => leavesOf(node.gate)))) {
    for (const member of membersOf(net, gate)) {
      // Another's additions go when that one runs again, and nothing would bring back those that need them.
      if (member.adder && !line.has(member.adder)) {
        throw new Refusal({
          cause: `an added task needs ${member.planned.id}, which ${member.adder.planned.id} added`,
          remedy: `Let it need ${member.adder.planned.id}, which waits for all that it added.`,
        });
      }
      // Earlier additions of the same adder have been checked already.
      if (member.adder !== adder && !line.has(member)) outside.push(member);
    }
  }
  const culprit = firstToNeed(net, outside, line);
  if (!culprit) return;
  throw new Refusal({
    cause: `cycle: an added task needs ${culprit.planned.id}, which waits for ${adder.planned.id} and so for all that it adds`,
    remedy: `Remove the need on ${culprit.planned.id}.`,
  });
}

/** The first of these nodes that cannot end before one of `line` has ended together with its brood. */
function firstToNeed(net: Net, starts: RunNode[], line: Set<RunNode>): RunNode | undefined {
  const visited = new Set<Gate>();
  return starts.find((start) => {
    const upstream = [start];
    for (const node of upstream) {
      if (!isOver(node.progress.status) && visited.has(node.gate)) continue;
      visited.add(node.gate);
      for (const child of node.brood?.nodes ?? []) upstream.push(child);
      if (isOver(node.progress.status)) continue;
      for (const gate of node.gate.children) {
        if (visited.has(gate) || verdictOf(gate) !== 'waiting') continue;
        visited.add(gate);
        for (const member of membersOf(net, gate)) {
          if (!line.has(member)) upstream.push(member);
          else if (awaitsBrood(gate)) return true;
        }
      }
    }
    return false;
  });
}

function awaitsBrood({ need, shallow }: Gate): boolean {
  return !shallow && need?.kind === 'nodes' && (need.until.kind === 'done' || need.until.kind === 'ended');
}
