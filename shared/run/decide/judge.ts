import type { Seen } from '../../protocol/look.ts';
import type { RunNode, RunState, Work } from '../state.ts';
import { growBrood } from './brood.ts';
import { changeOfDefinition, changeOfFiles, changeOfLists, changeOfScript, filesOf } from './changes.ts';
import { about, type Draft } from './draft.ts';
import { OFF_REASON, recipeOf } from './recipe.ts';
import { Upstream } from './upstream.ts';

type Judgement = { kind: 'reuse' } | { kind: 'rerun'; reason: string } | { kind: 'undecided' };

/** Reuses or drops each earlier result that can be judged from what has been seen. Says whether there was any. */
export function judgeResults(draft: Draft, seen: Seen): boolean {
  const { state } = draft;
  if (state.net.unjudged.size === 0) return false;
  const upstream = new Upstream(state.net);
  let hasJudged = false;
  for (const node of [...state.net.unjudged]) {
    const judgement = judge(state, node, upstream, seen);
    if (judgement.kind === 'undecided') continue;
    hasJudged = true;
    const reason = judgement.kind === 'rerun' ? judgement.reason : reuse(draft, node);
    if (reason !== undefined) draft.emit({ type: 'node.rerun', ...about(node), reason });
  }
  return hasJudged;
}

/** For when the site has shown all that it can. What is still undecided then waits on a cycle, and always would. */
export function dropUndecided(draft: Draft): void {
  for (const node of draft.state.net.unjudged) {
    draft.emit({ type: 'node.rerun', ...about(node), reason: 'dependencies changed: they now run in a cycle' });
  }
}

export function pathsToJudge({ net }: RunState): string[] {
  return [...new Set([...net.unjudged].flatMap(({ progress }) => (progress.earlier ? filesOf(progress.earlier) : [])))];
}

function judge(state: RunState, node: RunNode, upstream: Upstream, seen: Seen): Judgement {
  const { earlier, rerunReason = 'previous execution did not succeed' } = node.progress;
  if (node.planned.awaitsTable) return { kind: 'rerun', reason: 'dependencies changed: it is now a scatter' };
  if (!earlier) return { kind: 'rerun', reason: rerunReason };

  const above = upstream.of(node, earlier);
  if (above.kind === 'undecided') return above;
  const rerunAbove = above.kind === 'newer' ? `upstream reran: ${above.node.planned.id}` : undefined;
  // Its values and needs are not known until that scatter is, but it runs again whatever they are.
  if (rerunAbove && upstream.awaitsScatter(node))
    return { kind: 'rerun', reason: changeOfScript(node, earlier) ?? rerunAbove };

  const recipe = recipeOf(state, node);
  const change =
    changeOfDefinition(state, node, earlier, recipe) ?? rerunAbove ?? changeOfLists(state, node, earlier, recipe);
  if (change) return { kind: 'rerun', reason: change };
  if (!filesOf(earlier).every((path) => Object.hasOwn(seen.files, path))) return { kind: 'undecided' };
  const reason = changeOfFiles(earlier, seen.files);
  return reason ? { kind: 'rerun', reason } : { kind: 'reuse' };
}

/** Gives the reason, if the result turns out to be of no use after all. */
function reuse(draft: Draft, node: RunNode): string | undefined {
  const { recipe, needs, unused, off, added } = node.progress.earlier as Work;
  if (off) {
    draft.emit({ type: 'node.abort', ...about(node), reason: OFF_REASON, off: { recipe, needs, unused } });
    return undefined;
  }
  const refusal = draft.tryTo(() => {
    draft.emit({ type: 'node.reuse', ...about(node) });
    for (const tasks of added ?? []) growBrood(draft, node, tasks);
  });
  return refusal && `dependencies changed: what it added no longer fits: ${refusal.problems[0]?.cause}`;
}
