import { Refusal } from '../../refusal.ts';
import type { Task } from '../../workflow/workflow.ts';
import { isOver, verdictOf } from '../gates.ts';
import { leavesOf, lineOf, membersOf } from '../net/relatives.ts';
import type { Gate, Net, RunNode } from '../state.ts';
import type { Draft } from './draft.ts';

const MAX_ADDER_DEPTH = 500;

/** Adds tasks under a node and returns their nodes. Throws a `Refusal` if they do not fit, so call it within `tryTo`. */
export function growBrood(draft: Draft, adder: RunNode, tasks: Task[]): RunNode[] {
  const known = adder.brood?.nodes.length ?? 0;
  draft.emit({ type: 'plan.add', by: adder.planned.id, tasks });
  const added = adder.brood?.nodes.slice(known) ?? [];
  checkNeeds(draft.state.net, adder, added);
  return added;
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
