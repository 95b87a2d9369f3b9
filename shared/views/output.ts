import type { Launch } from '../protocol/orders.ts';
import type { OutputRead } from '../protocol/questions.ts';
import type { Backend } from '../services/backend.ts';

/** A place in one stream of a try's output. Reading moves it on. */
export interface OutputCursor {
  entry: { launch: Pick<Launch, 'id' | 'node' | 'try'> };
  stream: OutputRead['stream'];
  offset: number;
}

export interface OutputPiece<Cursor = OutputCursor> {
  cursor: Cursor;
  base64: string;
}

/** Most output is short, so one question reads the start of many streams, and only a long one needs more. */
const STREAMS_PER_QUESTION = 256;
const FIRST_READ_BYTES = 1 << 14;
const LATER_READ_BYTES = 1 << 20;

/** All that those streams hold past their cursors, a stream at a time and in order. Empty ones give nothing. */
export async function* readOutput<Cursor extends OutputCursor>(
  backend: Pick<Backend, 'ask'>,
  { site, uid }: { site: string; uid: string },
  cursors: Cursor[],
): AsyncIterable<OutputPiece<Cursor>> {
  function read(batch: OutputCursor[], maxBytes: number) {
    const reads = batch.map(({ entry, stream, offset }) => ({ launch: entry.launch.id, stream, offset, maxBytes }));
    return backend.ask(site, { kind: 'output', uid, reads });
  }

  for (let start = 0; start < cursors.length; start += STREAMS_PER_QUESTION) {
    const batch = cursors.slice(start, start + STREAMS_PER_QUESTION);
    const chunks = await read(batch, FIRST_READ_BYTES);
    for (const [index, cursor] of batch.entries()) {
      let chunk = chunks[index];
      // Stopping at the size first seen keeps one busy task from starving the rest.
      const size = chunk?.size ?? 0;
      while (chunk) {
        cursor.offset = chunk.next;
        if (chunk.base64) yield { cursor, base64: chunk.base64 };
        const isStuck = chunk !== chunks[index] && !chunk.base64;
        [chunk] = cursor.offset < size && !isStuck ? await read([cursor], LATER_READ_BYTES) : [];
      }
    }
  }
}
