import { Refusal } from '../../../refusal.ts';
import { plural } from '../../../views/words.ts';
import { downstreamOf } from '../../net/relatives.ts';
import type { RunNode } from '../../state.ts';
import { about, type Draft } from '../draft.ts';
import { untriedOf } from '../recipe.ts';
import { type Context, choose, names } from './choose.ts';

export function rerun({ draft, operator, record }: Context, named: RunNode[], downstream?: true): string {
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

export function complete({ draft, record }: Context, named: RunNode[]): string {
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

export function forceDone(draft: Draft, node: RunNode): void {
  draft.emit({ type: 'node.completed', ...about(node), untried: { ...untriedOf(draft.state, node), forced: true } });
}
