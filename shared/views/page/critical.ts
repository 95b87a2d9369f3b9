import { membersOf, offspringOf } from '../../run/net/relatives.ts';
import type { Gate, Net, RunNode } from '../../run/state.ts';
import type { Until } from '../../workflow/workflow.ts';
import type { Try } from '../history.ts';
import type { Story } from './story.ts';

/** A node that has tries in the attempt, which are never none. */
export interface Lane {
  node: RunNode;
  tries: Try[];
}

interface Context {
  net: Net;
  story: Story;
  lanes: Map<RunNode, Lane>;
}

/** From the node that ended last, or has run longest, back through whichever need was met last. */
export function criticalPath(net: Net, story: Story, lanes: Lane[]): Set<Lane> {
  const context = { net, story, lanes: new Map(lanes.map((lane) => [lane.node, lane])) };
  const path = new Set<Lane>();
  let lane = lanes.reduce<Lane | undefined>((last, one) => (last && !isLater(one, last) ? last : one), undefined);
  for (; lane && !path.has(lane); lane = lastAwaited(context, lane)) path.add(lane);
  return path;
}

function isLater(one: Lane, other: Lane): boolean {
  return endOf(one) === endOf(other) ? startOf(one) < startOf(other) : endOf(one) > endOf(other);
}

function startOf({ tries }: Lane): number {
  return tries.at(-1)?.startedUs ?? Infinity;
}

function endOf({ tries }: Lane): number {
  return tries.at(-1)?.endedUs ?? Infinity;
}

function lastAwaited({ net, story, lanes }: Context, lane: Lane): Lane | undefined {
  let last: { lane: Lane; metUs: number } | undefined;
  const waiters = new Set([lane.node]);
  const seen = new Set<Gate>();

  function consider(node: RunNode, until: Until, isAlternative: boolean): void {
    const other = lanes.get(node);
    // A checkpoint takes no time, so what counts is what it waited for.
    if (!other) return void waiters.add(node);
    const metUs = whenMet(story, other, until);
    // Only an alternative of an `any` need can be met too late to matter. For the rest, that is two clocks' difference.
    if (other === lane || metUs === Infinity || (isAlternative && metUs > startOf(lane))) return;
    if (!last || metUs > last.metUs) last = { lane: other, metUs };
  }

  function visit(gate: Gate, isAlternative: boolean): void {
    if (seen.has(gate)) return;
    seen.add(gate);
    const { need } = gate;
    for (const child of gate.children) visit(child, isAlternative || need?.kind === 'any');
    if (need?.kind !== 'nodes') return;
    const awaitsBroods = !gate.shallow && (need.until.kind === 'done' || need.until.kind === 'ended');
    for (const member of membersOf(net, gate)) {
      for (const node of [member, ...(awaitsBroods ? offspringOf(member) : [])])
        consider(node, need.until, isAlternative);
    }
  }

  for (const { gate, adder } of waiters) {
    if (adder) consider(adder, { kind: 'event', name: 'started' }, false);
    visit(gate, false);
  }
  return last?.lane;
}

function whenMet({ signals }: Story, lane: Lane, until: Until): number {
  if (until.kind === 'done' || until.kind === 'ended') return endOf(lane);
  if (until.kind === 'event' && until.name === 'started') return lane.tries[0]?.startedUs ?? Infinity;
  const sinceUs = lane.tries[0]?.startedUs ?? 0;
  const signal = signals.get(lane.node.planned.id)?.find(({ atUs, event }) => {
    if (atUs < sinceUs || event.name !== until.name) return false;
    return event.type === 'node.meter' ? until.kind === 'meter' && event.value >= until.reaches : event.set;
  });
  return signal?.atUs ?? Infinity;
}
