import { pipeline } from 'node:stream/promises';
import { safeLine, safeText } from './safe.ts';

type Chunks = Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

/**
 * Writes no faster than the reader reads, and stops quietly when the reader goes, as `head` does.
 * A pipe or file gets the very bytes; a terminal gets their escapes as text.
 */
export async function print(chunks: Chunks, stream: NodeJS.WriteStream = process.stdout): Promise<void> {
  try {
    await pipeline(stream.isTTY ? forTerminal(chunks) : chunks, stream, { end: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error;
  }
}

/** For people: each line stays one line, wherever it goes. */
export function printLines(lines: Iterable<string>): Promise<void> {
  return print(inBlocks(lines, (line) => `${safeLine(line)}\n`));
}

export function printJson(value: unknown): Promise<void> {
  return print([`${JSON.stringify(value, undefined, process.stdout.isTTY ? 2 : undefined)}\n`]);
}

const BLOCK_LENGTH = 1 << 16;

/** Gathers many short texts, since each write is a system call. */
export function* inBlocks<Item>(items: Iterable<Item>, textOf: (item: Item) => string): Iterable<string> {
  let block = '';
  for (const item of items) {
    block += textOf(item);
    if (block.length < BLOCK_LENGTH) continue;
    yield block;
    block = '';
  }
  yield block;
}

async function* forTerminal(chunks: Chunks): AsyncIterable<string> {
  const decoder = new TextDecoder();
  for await (const chunk of chunks) {
    yield safeText(typeof chunk === 'string' ? chunk : decoder.decode(chunk, { stream: true }));
  }
  yield decoder.decode();
}
