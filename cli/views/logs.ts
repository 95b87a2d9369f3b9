import { sleep, systemClock } from '../../shared/clock.ts';
import { Refusal } from '../../shared/refusal.ts';
import { hasEnded } from '../../shared/run/events.ts';
import { applyCommit } from '../../shared/run/evolve.ts';
import { selectNodes } from '../../shared/run/select.ts';
import type { RunState } from '../../shared/run/state.ts';
import type { Backend } from '../../shared/services/backend.ts';
import { recordCommit, type Try } from '../../shared/views/history.ts';
import { type OutputCursor, readOutput } from '../../shared/views/output.ts';
import { type Past, readPast } from '../../shared/views/past.ts';
import { describeInterruption } from '../../shared/views/site.ts';
import { print } from '../terminal/print.ts';
import { safeLine } from '../terminal/safe.ts';

interface LogOptions {
  follow?: boolean;
  try?: number;
  stdout?: boolean;
  stderr?: boolean;
}

type Piece = { cursor: OutputCursor; base64: string };

/** Each look costs the site's filesystem a few operations for each running try. */
const MIN_POLL_MS = 250;

export async function showLogs(
  backend: Backend,
  runId: string,
  selector: string | undefined,
  options: LogOptions,
): Promise<void> {
  const past = await readPast(backend.log, runId);
  const nodes = selectedIds(past.state, selector);
  const tries = nodes.flatMap((id) => {
    const all = past.history.tries.get(id) ?? [];
    return (options.try ? all.findLast(({ launch }) => launch.try === options.try) : all.at(-1)) ?? [];
  });
  const isFollowing = options.follow && !hasEnded(past.state.facts.status);
  if (tries.length === 0 && !isFollowing) return explainSilence(runId, selector, options);
  const pieces = piecesOf(backend, past, tries, selector, { ...options, follow: isFollowing });
  await print(withHeadings(pieces, selector !== undefined && nodes.length === 1, options));
  if (isFollowing && (await backend.isInterrupted(runId))) throw new Error(describeInterruption(runId));
}

function selectedIds(state: RunState, selector: string | undefined): string[] {
  return selector === undefined
    ? [...state.net.nodes.keys()]
    : selectNodes(state, [selector]).map(({ planned }) => planned.id);
}

function explainSilence(runId: string, selector: string | undefined, options: LogOptions): void {
  const subject = selector ?? `Run ${runId}`;
  if (options.try) {
    throw new Refusal({
      cause: `${subject} has had no try ${options.try}`,
      remedy: `"headwater status ${runId}" shows each node's latest try.`,
    });
  }
  process.stderr.write(`${safeLine(subject)} has had no try, so there is no output.\n`);
}

async function* piecesOf(
  backend: Backend,
  past: Past,
  tries: Try[],
  selector: string | undefined,
  options: LogOptions,
): AsyncIterable<Piece> {
  const { history } = past;
  let { state } = past;
  const { run, site } = state.facts;
  const streams = (['stdout', 'stderr'] as const).filter(
    (stream) => options[stream] || !(options.stdout || options.stderr),
  );
  const cursorsOf = (entry: Try) => streams.map((stream) => ({ entry, stream, offset: 0 }));
  const watched = new Map(tries.map((entry) => [entry, cursorsOf(entry)]));

  for (;;) {
    // Asked before the read, so that what was written before the end is not missed.
    const isLast =
      !options.follow || !canWriteMore(past, state, selector, options) || (await backend.isInterrupted(run.id));
    // The log may not yet say that a launch has started, but following does not poll what is queued.
    const readable = [...watched].filter(([{ status }]) => isLast || (status !== 'ready' && status !== 'submitted'));
    yield* readOutput(
      backend,
      { site, uid: run.uid },
      readable.flatMap(([, cursors]) => cursors),
    );
    if (isLast) return;
    for (const [entry] of readable) if (entry.endedUs !== undefined) watched.delete(entry);

    await sleep(systemClock, Math.max(backend.pollMs, MIN_POLL_MS));
    const touched: Try[][] = [];
    for await (const page of backend.log.read(run.id, history.sequence)) {
      for (const commit of page) {
        state = applyCommit(state, commit);
        touched.push(recordCommit(history, commit));
      }
    }
    if (touched.length === 0) continue;
    // A scatter or an `hw add` may have brought more nodes that match.
    const selected = new Set(selectedIds(state, selector));
    for (const entry of touched.flat()) {
      const isWanted = selected.has(entry.launch.node) && (options.try ?? entry.launch.try) === entry.launch.try;
      if (isWanted && !watched.has(entry)) watched.set(entry, cursorsOf(entry));
    }
  }
}

function canWriteMore({ history }: Past, state: RunState, selector: string | undefined, options: LogOptions): boolean {
  if (hasEnded(state.facts.status)) return false;
  if (selector === undefined) return true;
  return selectNodes(state, [selector]).some(({ planned, progress }) => {
    const isOver = history.tries.get(planned.id)?.some(({ launch, endedUs }) => launch.try === options.try && endedUs);
    return !isOver && (progress.open || progress.status === 'pending');
  });
}

/** A heading, as `tail` writes them, wherever the source changes. One node's first stream needs none, unless it could be taken for the other. */
async function* withHeadings(
  pieces: AsyncIterable<Piece>,
  isOneNode: boolean,
  options: LogOptions,
): AsyncIterable<Uint8Array | string> {
  let current: OutputCursor | undefined;
  let endsLine = true;
  for await (const { cursor, base64 } of pieces) {
    const isPlain = isOneNode && !current && (cursor.stream === 'stdout' || options.stderr);
    if (cursor !== current && !isPlain) {
      const { node, try: number } = cursor.entry.launch;
      yield `${endsLine ? '' : '\n'}==> ${safeLine(node)} try ${number} ${cursor.stream} <==\n`;
    }
    current = cursor;
    const bytes = Buffer.from(base64, 'base64');
    endsLine = bytes.at(-1) === '\n'.charCodeAt(0);
    yield bytes;
  }
}
