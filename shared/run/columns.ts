import { remember } from '../collections.ts';
import type { Launch } from '../protocol/orders.ts';
import type { Progress, Work } from './state.ts';

/**
 * Every node's progress, lean. Most of a large run's nodes differ only in their stamp and their values, so the rest is
 * stored once for each kind, and is parsed once.
 */
export interface Columns {
  ids: string[];
  kindIndexes: number[];
  /** 0 for a node with no work. */
  stamps: number[];
  owns: (Own | null)[];
  kinds: Progress[];
}

type Own = Pick<Work, 'needs' | 'inputs'> & { values?: Pick<Launch, 'cwd' | 'env' | 'inputs' | 'outputs' | 'lists'> };

export function toColumns(all: Map<string, Progress>): Columns {
  const columns: Columns = { ids: [], kindIndexes: [], stamps: [], owns: [], kinds: [] };
  const indexes = new Map<string, number>();
  for (const [id, progress] of all) {
    const { kind, own } = split(progress);
    columns.ids.push(id);
    columns.kindIndexes.push(remember(indexes, JSON.stringify(kind), () => columns.kinds.push(kind) - 1));
    columns.stamps.push(progress.work?.recipe.id ?? 0);
    columns.owns.push(own);
  }
  return columns;
}

export function fromColumns({ ids, kindIndexes, stamps, owns, kinds }: Columns): Map<string, Progress> {
  const all = new Map<string, Progress>();
  ids.forEach((id, row) => {
    all.set(id, join(kinds[kindIndexes[row] ?? 0] as Progress, id, stamps[row] ?? 0, owns[row]));
  });
  return all;
}

/** An open try's launch is its recipe, and is not stored twice. */
function split(progress: Progress): { kind: Progress; own: Own | null } {
  const { work, open } = progress;
  if (!work) return { kind: progress, own: null };
  const { node, cwd, env, inputs, outputs, lists, ...rest } = work.recipe as Launch;
  const { needs, inputs: stamps } = work;
  const recipe = { ...rest, id: 0, node: node && '' };
  const kind = { ...progress, work: { ...work, recipe, needs: undefined, inputs: undefined } };
  if (open) kind.open = { ...open, launch: recipe };
  const hasValues = cwd !== undefined || env || inputs || outputs || lists;
  const values = hasValues ? { cwd, env, inputs, outputs, lists } : undefined;
  return { kind, own: values || needs || stamps ? { values, needs, inputs: stamps } : null };
}

function join(kind: Progress, id: string, stamp: number, own: Own | null | undefined): Progress {
  if (!kind.work) return kind;
  const recipe = { ...kind.work.recipe, id: stamp } as Launch;
  if (recipe.node === '') recipe.node = id;
  const work = { ...kind.work, recipe };
  if (own?.values) Object.assign(recipe, own.values);
  if (own?.needs) work.needs = own.needs;
  if (own?.inputs) work.inputs = own.inputs;
  return kind.open ? { ...kind, work, open: { ...kind.open, launch: recipe } } : { ...kind, work };
}
