import { readFileSync, statSync } from 'node:fs';
import { Refusal } from '../refusal.ts';

/** Reads a file that a user named, unless it is over a stated limit. */
export function readLimited(file: string, maxBytes: number): Buffer {
  const refusal = (cause: string, remedy: string) => new Refusal({ place: file, cause, remedy });
  try {
    if (statSync(file).size <= maxBytes) return readFileSync(file);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = { ENOENT: 'there is no such file', EISDIR: 'this is a folder' }[code ?? ''] ?? message;
    throw refusal(cause, 'Check the path.');
  }
  throw refusal(
    `the file is over the limit of ${maxBytes / 2 ** 20} MiB`,
    'Check that it is the right one, or split it.',
  );
}

export function readText(file: string, maxBytes: number): string {
  const bytes = readLimited(file, maxBytes);
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new Refusal({ place: file, cause: 'the file is not UTF-8 text', remedy: 'Save it as UTF-8.' });
  }
}
