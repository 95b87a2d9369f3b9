import { randomUUID } from 'node:crypto';
import { closeSync, fsyncSync, linkSync, openSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { hasCode, ifExists } from './missing.ts';

/** Readers see the old file or the new one, never a part. With `flush`, it outlasts a power cut. */
export function replaceFile(path: string, content: string | Uint8Array, { flush = false, mode = 0o666 } = {}): void {
  viaDraft(path, (draft) => {
    writeFileSync(draft, content, { flush, mode });
    renameSync(draft, path);
  });
  if (flush) flushPath(dirname(path));
}

/** Of all who try, on any host, one creates the file, and it is whole when it appears. A link is atomic on NFS too. */
export function createFile(path: string, content: string): 'created' | 'exists' {
  try {
    viaDraft(path, (draft) => {
      writeFileSync(draft, content);
      linkSync(draft, path);
    });
    return 'created';
  } catch (error) {
    if (hasCode(error, 'EEXIST')) return 'exists';
    throw error;
  }
}

/** Makes a file's bytes, or a folder's entries, outlast a power cut. */
export function flushPath(path: string): void {
  withFile(path, 'r', fsyncSync);
}

export function withFile<Value>(path: string, flags: string | number, use: (descriptor: number) => Value): Value {
  const descriptor = openSync(path, flags);
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Lends a name beside `path` that no one else has. */
export function viaDraft(path: string, use: (draft: string) => void): void {
  const draft = join(dirname(path), `.${randomUUID()}.draft`);
  try {
    use(draft);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** The numbers that a folder's files are named by, rising. */
export function numbersIn(folder: string): number[] {
  const names = ifExists(() => readdirSync(folder)) ?? [];
  return names
    .map((name) => Number.parseInt(name, 10))
    .filter(Number.isInteger)
    .sort((one, other) => one - other);
}
