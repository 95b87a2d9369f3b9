import type { NodeStatus } from './events.ts';
import type { Gate, Progress, RunNode, Verdict } from './state.ts';

export function verdictOf(gate: Gate): Verdict {
  if (gate.need?.kind === 'any') {
    if (gate.met > 0) return 'met';
    return gate.never === gate.size ? 'never' : 'waiting';
  }
  if (gate.met === gate.size) return 'met';
  return gate.never > 0 ? 'never' : 'waiting';
}

/** How one of the nodes that a gate selects stands with it. */
export function memberVerdict(gate: Gate, node: RunNode): Verdict {
  if (gate.need?.kind !== 'nodes') throw new Error('Only a gate over nodes has nodes as members.');
  const { until } = gate.need;
  const { progress } = node;
  const brood = gate.shallow ? undefined : node.brood;

  switch (until.kind) {
    case 'done':
      if (!hasSucceeded(progress)) return unmet(progress);
      return brood ? verdictOf(brood.done) : 'met';
    case 'ended':
      if (!isOver(progress.status)) return 'waiting';
      return brood ? verdictOf(brood.ended) : 'met';
    case 'event':
      return hasEvent(progress, until.name) || isPassedOver(progress) ? 'met' : unmet(progress);
    case 'meter': {
      const meter = progress.signals?.meters.find(({ name }) => name === until.name);
      return (meter && meter.peak >= until.reaches) || isPassedOver(progress) ? 'met' : unmet(progress);
    }
  }
}

/** The verdict if every time had come and every file were there. */
export function areNodeNeedsMet(gate: Gate): boolean {
  switch (gate.need?.kind) {
    case 'nodes':
      return verdictOf(gate) === 'met';
    case 'any':
      return gate.children.some(areNodeNeedsMet);
    default:
      return gate.children.every(areNodeNeedsMet);
  }
}

export function isOver(status: NodeStatus): boolean {
  return status === 'done' || status === 'failed' || status === 'skipped' || status === 'stopped';
}

/** Done, or off with its own needs met. */
export function hasSucceeded(progress: Progress): boolean {
  return progress.status === 'done' || isPassedOver(progress);
}

function isPassedOver(progress: Progress): boolean {
  return progress.work?.off === true;
}

function hasEvent({ started, status, signals }: Progress, name: string): boolean {
  if (name === 'started' && (started || status === 'done')) return true;
  return signals?.events.includes(name) ?? false;
}

function unmet({ status }: Progress): Verdict {
  return isOver(status) ? 'never' : 'waiting';
}
