import type { RunNode, RunState } from '../run/state.ts';
import { describeNeeds, type Root, rootsOf } from './blockers.ts';
import { type Surroundings, siteTroubles } from './site.ts';
import { detailsOf, headlineOf } from './standing.ts';
import { runObstacles } from './status.ts';
import { type ShownStatus, STATUS_ORDER, shownStatus, urgencyOf } from './tally.ts';
import { abridge, formatCount, plural } from './words.ts';

export interface Explanation {
  node: string;
  status: ShownStatus;
  /** One sentence that starts with the node's id. */
  headline: string;
  /** More about the node itself, such as the end of its standard error, and each need that is not met. */
  details: string[];
  /** Where its unmet needs lead in the end, the gravest first, and how many there are in all. */
  causes: Cause[];
  causeCount: number;
  /** What holds the whole run up, where that matters to this node. */
  notes: string[];
}

export interface Cause {
  /** None for a time or a file. */
  node?: string;
  headline: string;
  details: string[];
  /** The nodes between, nearest first. A long way is cut short, and `steps` is its whole length. */
  through: string[];
  steps: number;
}

const MAX_CAUSES = 5;
const MAX_NEEDS = 10;
const MAX_THROUGH = 6;

/** Why a node stands as it does. It takes time in proportion to the unmet needs upstream. */
export function explain(state: RunState, node: RunNode, surroundings: Surroundings): Explanation {
  const status = shownStatus(node.progress);
  const roots = rootsOf(state, node).sort((one, other) => gravity(one) - gravity(other));
  const isSettled = status === 'done' || status === 'off' || status === 'failed' || status === 'skipped';
  // A skip's own reason names the need.
  const needs = status === 'skipped' ? [] : describeNeeds(state, node);
  return {
    node: node.planned.id,
    status,
    headline: headlineOf(state, node),
    details: [...detailsOf(state, node), ...abridge(needs, MAX_NEEDS, (line) => line)],
    causes: roots.slice(0, MAX_CAUSES).map((root) => causeOf(state, root)),
    causeCount: roots.length,
    notes: isSettled
      ? []
      : [...(node.progress.open ? [] : runObstacles(state.facts)), ...siteTroubles(state.facts, surroundings)],
  };
}

export function renderExplanation({ headline, details, causes, causeCount, notes }: Explanation): string[] {
  const heading = causeCount === 1 ? 'Root cause:' : `${plural(causeCount, 'root cause')}:`;
  const more = causeCount > causes.length ? [`and ${formatCount(causeCount - causes.length)} more`] : [];
  const roots = causeCount > 0 ? [heading, ...indent([...causes.flatMap(renderCause), ...more])] : [];
  return [headline, ...indent(details), ...roots, ...notes];
}

function renderCause({ headline, details, through, steps }: Cause): string[] {
  const rest = steps > through.length ? ` and ${formatCount(steps - through.length)} more` : '';
  return [headline, ...indent([...details, ...(steps > 0 ? [`Reached through ${through.join(', ')}${rest}.`] : [])])];
}

function indent(lines: string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

/** What will never mend by itself comes before what only takes time. */
function gravity({ node, never }: Root): number {
  if (never) return 0;
  return node ? urgencyOf(node) : STATUS_ORDER.length;
}

function causeOf(state: RunState, { node, headline, from }: Root): Cause {
  const way: string[] = [];
  for (let step = from; step.from; step = step.from) way.push(step.node.planned.id);
  return {
    node: node?.planned.id,
    headline: headline ?? (node ? headlineOf(state, node) : ''),
    details: node && !headline ? detailsOf(state, node) : [],
    through: way.slice(-MAX_THROUGH).reverse(),
    steps: way.length,
  };
}
