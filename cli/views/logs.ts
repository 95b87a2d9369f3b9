import { Refusal } from '../../shared/refusal.ts';
import { hasEnded } from '../../shared/run/events.ts';
import type { Backend } from '../../shared/services/backend.ts';
import { loadRun } from '../../shared/services/load.ts';
import { cursorsOf, entriesOf, followOutput, nodesOf, type OutputChoice } from '../../shared/views/logs.ts';
import { type OutputCursor, type OutputPiece, readOutput } from '../../shared/views/output.ts';
import { print } from '../terminal/print.ts';
import { safeLine } from '../terminal/safe.ts';

interface LogOptions {
  follow?: boolean;
  try?: number;
  stdout?: boolean;
  stderr?: boolean;
}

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
