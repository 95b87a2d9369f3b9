import { sleep, systemClock } from '../clock.ts';
import { hasEnded } from '../run/events.ts';
import { applyCommit } from '../run/evolve.ts';
import { selectNodes } from '../run/select.ts';
import type { RunNode, RunState } from '../run/state.ts';
import type { Backend } from '../services/backend.ts';
import { type History, recordCommit, type Try } from './history.ts';
import { type OutputCursor, type OutputPiece, readOutput } from './output.ts';
import { type Past, readPast } from './past.ts';
import { describeInterruption } from './site.ts';

/** Whose output is wanted. The defaults are every node, and its latest try. */
export interface OutputChoice {
  selector?: string;
  try?: number;
  streams: OutputCursor['stream'][];
}

type Entry = OutputCursor['entry'];

/** Each look costs the site's filesystem a few operations for each running try. */
const MIN_POLL_MS = 250;

/** The chosen output as it is written, through retries, until those nodes have ended. */
export async function* followOutput(backend: Backend, runId: string, choice: OutputChoice): AsyncIterable<OutputPiece> {
  const past = await readPast(backend, runId);
  const { run, site } = past.state.facts;
  const watched = new Map<Try, OutputCursor[]>();
  let nodes = nodesOf(past.state, choice);
  let news = nodes.flatMap((node) => tryOf(past.history, node, choice) ?? []);

  for (;;) {
    for (const entry of news) if (!watched.has(entry)) watched.set(entry, cursorsOf(entry, choice));
    // Both are asked before the read, so that nothing written before the end is missed.
    const isOver = !canWriteMore(past, nodes, choice);
    const isInterrupted = !isOver && (await backend.isInterrupted(runId));
    // What is queued has written nothing, and is not polled.
    const started = [...watched].filter(([{ status }]) => status !== 'ready' && status !== 'submitted');
    yield* readOutput(
      backend,
      { site, uid: run.uid },
      started.flatMap(([, cursors]) => cursors),
    );
    if (isInterrupted) throw new Error(describeInterruption(runId));
    if (isOver) return;
    for (const [entry] of started) if (entry.endedUs !== undefined) watched.delete(entry);

    await sleep(systemClock, Math.max(backend.pollMs, MIN_POLL_MS));
    const touched = await catchUpPast(backend, past);
    // A scatter or an `hw add` may have brought more nodes that match.
    if (touched.length > 0) nodes = nodesOf(past.state, choice);
    const ids = new Set(touched.length > 0 ? nodes.map(({ planned }) => planned.id) : []);
    news = touched.flat().filter(({ launch }) => ids.has(launch.node) && (choice.try ?? launch.try) === launch.try);
  }
}

export function nodesOf(state: RunState, { selector }: OutputChoice): RunNode[] {
  return selector === undefined ? [...state.net.nodes.values()] : selectNodes(state, [selector]);
}

/** The state mostly knows a node's latest launch, which spares a fold of the whole log. */
export async function entriesOf(
  backend: Backend,
  runId: string,
  nodes: RunNode[],
  choice: OutputChoice,
): Promise<Entry[]> {
  const tried = nodes.filter(({ progress }) => progress.try > (progress.open?.line === 0 ? 1 : 0));
  const known = choice.try ? [] : tried.flatMap(latestOf);
  if (known.length === tried.length) return known;
  const { history } = await readPast(backend, runId);
  const lastStarted = ({ planned }: RunNode) => history.tries.get(planned.id)?.findLast(({ startedUs }) => startedUs);
  return tried.flatMap((node) => (choice.try ? tryOf(history, node, choice) : lastStarted(node)) ?? []);
}

/** A result that no try stands behind has an id that is no launch's, and a queued retry has no output yet. */
function latestOf({ planned, progress: { work, open, try: number } }: RunNode): Entry[] {
  if (!work?.recipe.script || work.off || work.forced || open?.line === 0) return [];
  return [{ launch: { id: work.recipe.id, node: planned.id, try: number } }];
}

function tryOf(history: History, { planned }: RunNode, choice: OutputChoice): Try | undefined {
  return history.tries.get(planned.id)?.findLast(({ launch }) => (choice.try ?? launch.try) === launch.try);
}

export function cursorsOf(entry: Entry, { streams }: OutputChoice): OutputCursor[] {
  return streams.map((stream) => ({ entry, stream, offset: 0 }));
}

/** For each new commit, the tries that it touched. */
async function catchUpPast({ log }: Backend, past: Past): Promise<Try[][]> {
  const touched: Try[][] = [];
  for await (const page of log.read(past.state.facts.run.id, past.history.sequence)) {
    for (const commit of page) {
      past.state = applyCommit(past.state, commit);
      touched.push(recordCommit(past.history, commit));
    }
  }
  return touched;
}

function canWriteMore({ state, history }: Past, nodes: RunNode[], choice: OutputChoice): boolean {
  if (hasEnded(state.facts.status)) return false;
  if (choice.selector === undefined) return true;
  return nodes.some((node) => {
    const isOver = choice.try !== undefined && tryOf(history, node, choice)?.endedUs !== undefined;
    return !isOver && (node.progress.open || node.progress.status === 'pending');
  });
}
