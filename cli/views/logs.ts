import { Refusal } from '../../shared/refusal.ts';
import { hasEnded } from '../../shared/run/events.ts';
import type { RunNode } from '../../shared/run/state.ts';
import type { Backend } from '../../shared/services/backend.ts';
import { loadRun } from '../../shared/services/load.ts';
import { cursorsOf, followOutput, nodesOf, type OutputChoice, tryOf } from '../../shared/views/logs.ts';
import { type OutputCursor, type OutputPiece, readOutput } from '../../shared/views/output.ts';
import { readPast } from '../../shared/views/past.ts';
import { print } from '../terminal/print.ts';
import { safeLine } from '../terminal/safe.ts';

interface LogOptions {
  follow?: boolean;
  try?: number;
  stdout?: boolean;
  stderr?: boolean;
}

type Entry = OutputCursor['entry'];

export async function showLogs(
  backend: Backend,
  runId: string,
  selector: string | undefined,
  options: LogOptions,
): Promise<void> {
  const streams = (['stdout', 'stderr'] as const).filter(
    (stream) => options[stream] || !(options.stdout || options.stderr),
  );
  const choice: OutputChoice = { selector, try: options.try, streams };
  const state = await loadRun(backend, runId);
  const nodes = nodesOf(state, choice);
  const show = (pieces: AsyncIterable<OutputPiece>) =>
    print(withHeadings(pieces, selector !== undefined && nodes.length === 1, options));
  if (options.follow && !hasEnded(state.facts.status)) return show(followOutput(backend, runId, choice));

  const entries = await entriesOf(backend, runId, nodes, choice);
  if (entries.length === 0) return explainSilence(runId, selector, options);
  const { site, run } = state.facts;
  await show(
    readOutput(
      backend,
      { site, uid: run.uid },
      entries.flatMap((entry) => cursorsOf(entry, choice)),
    ),
  );
}

/** The state mostly knows a node's latest launch, which spares a fold of the whole log. */
async function entriesOf({ log }: Backend, runId: string, nodes: RunNode[], choice: OutputChoice): Promise<Entry[]> {
  const tried = nodes.filter(({ progress }) => progress.try > (progress.open?.line === 0 ? 1 : 0));
  const known = choice.try ? [] : tried.flatMap(latestOf);
  if (known.length === tried.length) return known;
  const { history } = await readPast(log, runId);
  const lastStarted = ({ planned }: RunNode) => history.tries.get(planned.id)?.findLast(({ startedUs }) => startedUs);
  return tried.flatMap((node) => (choice.try ? tryOf(history, node, choice) : lastStarted(node)) ?? []);
}

/** A result that no try stands behind has an id that is no launch's, and a queued retry has no output yet. */
function latestOf({ planned, progress: { work, open, try: number } }: RunNode): Entry[] {
  if (!work?.recipe.script || work.off || work.forced || open?.line === 0) return [];
  return [{ launch: { id: work.recipe.id, node: planned.id, try: number } }];
}

function explainSilence(runId: string, selector: string | undefined, options: LogOptions): void {
  const subject = selector ?? `Run ${runId}`;
  if (options.try) {
    throw new Refusal({
      cause: `${subject} has had no try ${options.try}`,
      remedy: `"headwater status ${runId}" shows each node's latest try.`,
    });
  }
  process.stderr.write(`${safeLine(subject)} has not started a try, so there is no output.\n`);
}

/**
 * A heading, as `tail` writes them, wherever the source changes.
 * One node's first stream needs none, unless it could be taken for the other.
 */
async function* withHeadings(
  pieces: AsyncIterable<OutputPiece>,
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
