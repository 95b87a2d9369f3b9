import { createReadStream } from 'node:fs';
import { Refusal } from '../../shared/refusal.ts';
import { TRACE_HEADER } from '../../shared/trace/schema.ts';
import { createStampClock } from '../../shared/views/ecflow/clock.ts';
import { createEcflowReader, type EcflowReader } from '../../shared/views/ecflow/read.ts';
import { plural } from '../../shared/views/words.ts';
import { print } from '../terminal/print.ts';

/** Far above a real record's length. It keeps a file that is not a log from filling the memory. */
const MAX_LINE_LENGTH = 1 << 22;

export async function importEcflowLog(file: string, { utcOffset }: { utcOffset?: number }): Promise<void> {
  const clock = createStampClock(utcOffset);
  const reader = createEcflowReader(clock);
  await print(traceOf(file, reader));
  const { rows, others } = reader.counts;
  const zone = clock.hasGuessed()
    ? ' Where the log did not give its time zone, UTC was taken; --utc-offset sets it.'
    : '';
  process.stderr.write(`Imported ${plural(rows, 'row')}, and passed over ${plural(others, 'other line')}.${zone}\n`);
}

/** The header waits for the first record, so a file that is refused prints nothing. */
async function* traceOf(file: string, reader: EcflowReader): AsyncIterable<string> {
  let header = TRACE_HEADER;
  for await (const lines of linesOf(file)) {
    const rows = lines.map(reader.read).join('');
    if (reader.counts.stamped === 0) continue;
    yield header + rows;
    header = '';
  }
  if (reader.counts.stamped === 0 && reader.counts.others > 0) {
    throw new Refusal({
      place: file,
      cause: 'No line is a record of an ecFlow log, such as "MSG:[13:25:26 14.5.2020] chd:init /suite/task"',
      remedy:
        "Give the server's log as UTF-8 text. Pipe a compressed one in: zcat FILE | headwater import ecflow-log -",
    });
  }
  yield header + reader.end();
}

/** A chunk's lines at a time: `readline` hands them over one by one, at several times the cost. */
async function* linesOf(file: string): AsyncIterable<string[]> {
  let partial = '';
  for await (const chunk of chunksOf(file)) {
    const lines = (partial + chunk).split(/\r?\n|\r(?!$)/);
    partial = lines.pop() ?? '';
    if (partial.length > MAX_LINE_LENGTH) {
      throw new Refusal({
        place: file,
        cause: 'A line is longer than 4 MB',
        remedy: "Check that this is an ecFlow server's log.",
      });
    }
    yield lines;
  }
  yield [partial];
}

async function* chunksOf(file: string): AsyncIterable<string> {
  try {
    yield* (file === '-' ? process.stdin : createReadStream(file)).setEncoding('utf8');
  } catch (error) {
    throw new Refusal({
      place: file,
      cause: `The file cannot be read (${(error as Error).message})`,
      remedy: 'Check its path.',
    });
  }
}
