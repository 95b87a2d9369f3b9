import type { Control, Request } from '../../protocol/commands.ts';
import { Refusal } from '../../refusal.ts';
import { plural } from '../../views/words.ts';
import type { OperatorEvent } from '../events.ts';
import { describeOperator } from '../evolve/life.ts';
import type { SignalEvent } from '../evolve/signals.ts';
import { isOver } from '../gates.ts';
import { listed } from '../listed.ts';
import { downstreamOf } from '../net/relatives.ts';
import { selectNodes } from '../select.ts';
import type { RunNode } from '../state.ts';
import { about, type Draft } from './draft.ts';
import { recall } from './recall.ts';
import { untriedOf } from './recipe.ts';

type Record = (type: Exclude<OperatorEvent['type'], 'operator.reload'>, node?: RunNode) => void;

interface Context {
  draft: Draft;
  operator: string;
  record: Record;
}

/** Carries out an operator's command on a live run and says what it did, or throws why it cannot. */
export function control(draft: Draft, request: Request, command: Control): string {
  const { who, reason } = request;
  const record: Record = (type, node) => draft.emit({ type, who, reason, ...(node && about(node)) });
  const context = { draft, operator: describeOperator(request), record };
  if (command.kind === 'cancel') return cancel(context, command.drain);
  if (draft.state.facts.cancel) {
    throw new Refusal({ cause: `run "${draft.runId}" is being cancelled`, remedy: 'Resume it once it has stopped.' });
  }
  if (command.kind === 'signal') return signal(context, command);

  const nodes = selectNodes(draft.state, command.nodes);
  switch (command.kind) {
    case 'hold':
      return hold(context, nodes);
    case 'release':
      return release(context, nodes);
    case 'kill':
      return kill(context, nodes);
    case 'rerun':
      return rerun(context, nodes, command.downstream);
    case 'complete':
      return complete(context, nodes);
  }
}

export function forceDone(draft: Draft, node: RunNode): void {
  draft.emit({ type: 'node.completed', ...about(node), untried: { ...untriedOf(draft.state, node), forced: true } });
}

function cancel({ draft, operator, record }: Context, drain?: true): string {
  const open = [...draft.state.net.open.values()];
  record('operator.cancel');
  recall(draft, open, drain ? undefined : `cancelled by ${operator}`);
  return `Cancelling run ${draft.runId}: ${plural(open.length, 'launched node')} to stop.`;
}

function hold({ draft, record }: Context, nodes: RunNode[]): string {
  if (nodes.length === 0) {
    record('operator.hold');
    recall(draft, [...draft.state.net.open.values()]);
    return `Holding run ${draft.runId}. What has started goes on, and nothing more starts until it is released.`;
  }
  const held = choose(
    nodes,
    'hold',
    'Only a node that is not done can be held.',
    ({ progress }) => progress.status !== 'done',
  );
  for (const node of held) record('operator.hold', node);
  return `Holding ${names(held)}. A try that has started goes on.`;
}

function release({ draft, record }: Context, nodes: RunNode[]): string {
  const isHeld = ({ progress }: RunNode) => progress.hold !== undefined;
  if (nodes.length > 0) {
    const held = choose(nodes, 'release', 'It is not held. With no node, release lifts every hold.', isHeld);
    for (const node of held) record('operator.release', node);
    return `Released ${names(held)}.`;
  }
  const held = [...draft.state.net.nodes.values()].filter(isHeld);
  if (held.length === 0 && !draft.state.facts.hold) {
    throw new Refusal({
      cause: `nothing in run "${draft.runId}" is held`,
      remedy: '"headwater why" says what a node waits for.',
    });
  }
  if (draft.state.facts.hold) record('operator.release');
  for (const node of held) record('operator.release', node);
  return `Released run ${draft.runId}.`;
}

function kill({ draft, operator, record }: Context, nodes: RunNode[]): string {
  const remedy = 'Only a launched node can be killed. Use hold for one that waits, or cancel for the whole run.';
  const open = choose(nodes, 'kill', remedy, ({ progress }) => progress.open !== undefined);
  for (const node of open) record('operator.kill', node);
  recall(draft, open, `killed by ${operator}`);
  return `Killing ${names(open)}.`;
}

function rerun({ draft, operator, record }: Context, named: RunNode[], downstream?: true): string {
  const hasFailed = ({ progress }: RunNode) => progress.status === 'failed' || progress.status === 'stopped';
  const hasRun = (node: RunNode) => hasFailed(node) || node.progress.status === 'done';
  const remedy =
    'Only a node that is done, failed or stopped can run again. Kill one that runs; a skipped one returns by itself.';
  const nodes = choose(
    named.length > 0 ? named : [...draft.state.net.nodes.values()].filter(hasFailed),
    'rerun',
    remedy,
    hasRun,
  );
  const below = downstream ? [...downstreamOf(nodes)].filter(([node]) => !nodes.includes(node)) : [];
  const busy = below.map(([node]) => node).filter(({ progress }) => progress.open?.line);
  if (busy.length > 0) {
    throw new Refusal({
      cause: `cannot rerun downstream while ${names(busy)} runs`,
      remedy: 'Kill it, or wait for it to end.',
    });
  }
  for (const node of nodes) {
    record('operator.rerun', node);
    draft.emit({ type: 'node.rerun', ...about(node), reason: `requested: by ${operator}` });
  }
  const redone = below.filter(([node]) => hasRun(node));
  for (const [node, from] of redone) {
    draft.emit({ type: 'node.rerun', ...about(node), reason: `upstream reran: ${from.planned.id}` });
  }
  return `Rerunning ${names(nodes)}${downstream ? ` and ${plural(redone.length, 'node')} downstream` : ''}.`;
}

function complete({ draft, record }: Context, named: RunNode[]): string {
  const remedy = 'Name a node that is neither done nor launched. Kill or hold a launched one first.';
  const isFit = ({ progress, planned }: RunNode) =>
    !progress.open && progress.status !== 'done' && !planned.awaitsTable;
  const nodes = choose(named, 'complete', remedy, isFit);
  for (const node of nodes) {
    record('operator.complete', node);
    forceDone(draft, node);
  }
  return `Counting ${names(nodes)} as done.`;
}

function signal(
  { draft, record }: Context,
  { node: selector, name, value }: Extract<Control, { kind: 'signal' }>,
): string {
  const nodes = selectNodes(draft.state, [selector]);
  for (const node of nodes) {
    record('operator.signal', node);
    draft.emit(signalEvent(node, name, value));
  }
  const late = nodes.some(({ progress }) => !isOver(progress.status)) ? ' A new try clears it.' : '';
  return `Set ${name}${value === undefined ? '' : ` to ${value}`} on ${names(nodes)}.${late}`;
}

function signalEvent(node: RunNode, name: string, value = 'set'): SignalEvent {
  if (value === 'set' || value === 'clear') return { type: 'node.event', ...about(node), name, set: value === 'set' };
  if (/^[+-]?\d{1,15}$/.test(value)) return { type: 'node.meter', ...about(node), name, value: Number(value) };
  return { type: 'node.label', ...about(node), name, text: value };
}

/** The nodes that a command can act on. A task or a glob may well pick others too, but it must pick one. */
function choose(nodes: RunNode[], verb: string, remedy: string, isFit: (node: RunNode) => boolean): RunNode[] {
  const fit = nodes.filter(isFit);
  if (fit.length > 0) return fit;
  const statuses = nodes.map(({ planned, progress }) => `${planned.id} (${progress.status})`);
  throw new Refusal({
    cause: nodes.length > 0 ? `cannot ${verb} ${listed(statuses)}` : `there is no node to ${verb}`,
    remedy,
  });
}

function names(nodes: RunNode[]): string {
  return listed(nodes.map(({ planned }) => planned.id));
}
