import type { RunNode } from '../run/state.ts';
import { runMsOf } from './history.ts';
import type { Past } from './past.ts';
import { type ShownStatus, shownStatus } from './tally.ts';
import { formatDuration, plural } from './words.ts';

export interface Diff {
  before: string;
  after: string;
  /** Parameters that differ. */
  params: Change[];
  /** Only the nodes of which there is something to say. */
  nodes: NodeDiff[];
  unchanged: number;
}

export interface Change {
  what: string;
  before?: string;
  after?: string;
}

export interface NodeDiff {
  node: string;
  /** None on the side that lacks the node. */
  before?: ShownStatus;
  after?: ShownStatus;
  changes: Change[];
  /** Why the second side did not reuse its earlier result. */
  rerunReason?: string;
  /** Only where both sides ran it to its end, and the times really differ. */
  runMs?: { before: number; after: number };
}

/** Less than both of these is noise. */
const MIN_RATIO = 1.2;
const MIN_DIFFERENCE_MS = 1000;

/** Compares by node id, which is the same in every attempt and run. */
export function diffOf(before: Past, after: Past): Diff {
  const ids = new Set([...after.state.net.nodes.keys(), ...before.state.net.nodes.keys()]);
  const nodes = [...ids].map((id) => diffNode(id, before, after)).filter(isNotable);
  return {
    before: nameOf(before),
    after: nameOf(after),
    params: changesOf(before.state.facts.definition.params, after.state.facts.definition.params),
    nodes,
    unchanged: ids.size - nodes.length,
  };
}

export function* renderDiff({ before, after, params, nodes, unchanged }: Diff): Iterable<string> {
  yield `${before} -> ${after}`;
  for (const change of params) yield `param ${describeChange(change)}`;
  for (const diff of nodes) {
    yield headingOf(diff);
    for (const change of diff.changes) yield `    ${describeChange(change)}`;
    if (diff.rerunReason) yield `    reran: ${diff.rerunReason}`;
    if (diff.runMs) yield `    ${describeTimes(diff.runMs)}`;
  }
  yield `${plural(nodes.length, 'node')} different, ${unchanged} alike.`;
}

function headingOf({ node, before, after }: NodeDiff): string {
  if (!before || !after) return `${after ? '+' : '-'} ${node}  ${after ?? before}`;
  return `~ ${node}  ${before === after ? after : `${before} -> ${after}`}`;
}

function describeChange({ what, before = '(none)', after = '(none)' }: Change): string {
  return `${what}: ${before} -> ${after}`;
}

function describeTimes({ before, after }: { before: number; after: number }): string {
  return `${after > before ? 'slower' : 'faster'}: ${formatDuration(before)} -> ${formatDuration(after)}`;
}

function nameOf({ state: { facts } }: Past): string {
  return `${facts.run.id}@${facts.attempt}`;
}

function isNotable({ before, after, changes, rerunReason, runMs }: NodeDiff): boolean {
  return before !== after || changes.length > 0 || rerunReason !== undefined || runMs !== undefined;
}

function diffNode(id: string, before: Past, after: Past): NodeDiff {
  const old = before.state.net.nodes.get(id);
  const now = after.state.net.nodes.get(id);
  const diff = {
    node: id,
    before: old && shownStatus(old.progress),
    after: now && shownStatus(now.progress),
    changes: [],
  };
  if (!old || !now) return diff;
  const oldFacts = factsOf(old, before);
  const newFacts = factsOf(now, after);
  const isSameAttempt = nameOf(before) === nameOf(after);
  return {
    ...diff,
    changes: oldFacts && newFacts ? changesOf(oldFacts, newFacts) : [],
    rerunReason: isSameAttempt ? undefined : now.progress.rerunReason,
    runMs: timesOf(doneMsOf(id, before), doneMsOf(id, after)),
  };
}

/** What its latest try was given. */
function factsOf({ planned }: RunNode, { history }: Past): Record<string, string | undefined> | undefined {
  const launch = history.tries.get(planned.id)?.at(-1)?.launch;
  if (!launch) return undefined;
  const groups = { env: launch.env, input: launch.inputs, output: launch.outputs, list: launch.lists };
  const facts: Record<string, string | undefined> = {
    script: launch.script,
    cwd: launch.cwd,
    cpus: String(launch.cpus),
    memory: launch.memoryMb ? `${launch.memoryMb}M` : undefined,
    time: launch.timeSeconds ? `${launch.timeSeconds}s` : undefined,
    placement: JSON.stringify(launch.placement),
  };
  for (const [group, values = {}] of Object.entries(groups)) {
    for (const [name, value] of Object.entries(values)) facts[`${group} ${name}`] = value;
  }
  return facts;
}

function changesOf(before: Record<string, string | undefined>, after: Record<string, string | undefined>): Change[] {
  const own = (values: typeof before, name: string) => (Object.hasOwn(values, name) ? values[name] : undefined);
  return [...new Set([...Object.keys(before), ...Object.keys(after)])]
    .map((what) => ({ what, before: own(before, what), after: own(after, what) }))
    .filter((change) => change.before !== change.after);
}

function doneMsOf(id: string, { history }: Past): number | undefined {
  const entry = history.tries.get(id)?.at(-1);
  return entry?.status === 'done' ? runMsOf(entry) : undefined;
}

function timesOf(before: number | undefined, after: number | undefined): NodeDiff['runMs'] {
  if (before === undefined || after === undefined) return undefined;
  const [least, most] = [Math.min(before, after), Math.max(before, after)];
  return most - least >= MIN_DIFFERENCE_MS && most >= least * MIN_RATIO ? { before, after } : undefined;
}
