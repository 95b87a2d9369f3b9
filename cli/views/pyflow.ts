import { mkdir, open, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '../../shared/refusal.ts';
import type { Backend } from '../../shared/services/backend.ts';
import { formatTimestamp } from '../../shared/trace/timestamp.ts';
import { type OutputCursor, readOutput } from '../../shared/views/output.ts';
import { type Past, readPast } from '../../shared/views/past.ts';
import { pyflowLines, pyflowTables, TASK_HISTORY_HEADER } from '../../shared/views/pyflow.ts';
import { inBlocks, printLines } from '../terminal/print.ts';

/** The tasks' output comes last, since only it needs the site's agent. */
export async function writePyflowFiles(backend: Backend, runId: string, folder = `${runId}.pyflow`): Promise<void> {
  const past = await readPast(backend, runId);
  await mkdir(join(folder, 'logs'), { recursive: true }).catch((error: Error) => {
    throw new Refusal({
      place: folder,
      cause: `The folder cannot be made (${error.message})`,
      remedy: 'Choose another with --output.',
    });
  });
  for (const [name, lines] of Object.entries(pyflowTables(past)))
    await writeFile(join(folder, name), inBlocks(lines, String));
  await writeJournals(backend, past, folder);
  for (const stream of ['stdout', 'stderr'] as const) {
    await writeFile(join(folder, 'logs', `tasks_${stream}_log.txt`), outputOf(backend, past, stream));
  }
  await printLines([folder]);
}

async function writeJournals({ log }: Backend, { state: { facts } }: Past, folder: string): Promise<void> {
  const history = await open(join(folder, 'task.history.txt'), 'w');
  const messages = await open(join(folder, 'logs', 'workflow_log.txt'), 'w');
  const states = new Map();
  try {
    await history.appendFile(TASK_HISTORY_HEADER);
    for await (const page of log.read(facts.run.id, 0)) {
      // A live run may have gone on since the other files were made.
      const lines = page
        .filter(({ sequence }) => sequence <= facts.sequence)
        .map((commit) => pyflowLines(commit, states));
      await history.appendFile(lines.map((part) => part.history).join(''));
      await messages.appendFile(lines.map((part) => part.log).join(''));
    }
  } finally {
    await Promise.all([history.close(), messages.close()]);
  }
}

/** Every try's output, in the order that they started. Each line begins with that time, the node and the try. */
async function* outputOf(
  backend: Backend,
  { state: { facts }, history }: Past,
  stream: OutputCursor['stream'],
): AsyncIterable<Buffer> {
  const cursors = [...history.tries.values()]
    .flat()
    .filter(({ startedUs }) => startedUs !== undefined)
    .sort((one, other) => (one.startedUs ?? 0) - (other.startedUs ?? 0))
    .map((entry) => ({ entry, stream, offset: 0 }));
  let current: OutputCursor | undefined;
  let endsLine = true;
  for await (const { cursor, base64 } of readOutput(backend, { site: facts.site, uid: facts.run.uid }, cursors)) {
    const { startedUs = 0, launch } = cursor.entry;
    // Latin-1 maps bytes to characters one for one, so output in any encoding passes through unchanged.
    const prefix = Buffer.from(`[${formatTimestamp(startedUs)}] [${launch.node}] [try ${launch.try}] `).toString(
      'latin1',
    );
    const text = Buffer.from(base64, 'base64').toString('latin1');
    const opening = endsLine ? prefix : cursor === current ? '' : `\n${prefix}`;
    yield Buffer.from(opening + text.replace(/\n(?!$)/g, () => `\n${prefix}`), 'latin1');
    current = cursor;
    endsLine = text.endsWith('\n');
  }
  if (!endsLine) yield Buffer.from('\n');
}
