import { Refusal } from '../refusal.ts';
import { closest } from '../workflow/closest.ts';
import type { RunNode, RunState } from './state.ts';

/** The nodes that ids, task names or globs pick. In a glob only `*` and `?` are special, since ids hold brackets. */
export function selectNodes({ net, facts }: RunState, selectors: string[]): RunNode[] {
  const selected = new Set<RunNode>();
  for (const selector of selectors) {
    const exact = net.nodes.get(selector);
    const matches = exact ? [exact] : [...net.nodes.values()].filter(matcherOf(selector));
    if (matches.length === 0) {
      const hint = closest(selector, [...net.nodes.keys()]);
      throw new Refusal({
        cause: `run "${facts.run.id}" has no node or task "${selector}"`,
        remedy: hint ? `Did you mean "${hint}"?` : `"headwater status ${facts.run.id}" lists its nodes.`,
      });
    }
    for (const node of matches) selected.add(node);
  }
  return [...selected];
}

function matcherOf(selector: string): (node: RunNode) => boolean {
  const escaped = selector.replace(/[\\^$.+()[\]{}|]/g, '\\$&');
  const pattern = new RegExp(`^${escaped.replaceAll('?', '.').replace(/\*+/g, '.*')}$`, 'su');
  return ({ planned }) => pattern.test(planned.id) || pattern.test(planned.task.name);
}
