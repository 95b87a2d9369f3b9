import { mkdirSync, readdirSync, readSync, statSync, unlinkSync } from 'node:fs';
import { createFile, replaceFile, withFile } from '../shared/files/durable.ts';
import { ifExists } from '../shared/files/missing.ts';
import type { Files } from './files.ts';

export const systemFiles: Files = {
  read: (path, offset = 0, maxBytes = Number.POSITIVE_INFINITY) => unlessAbsent(() => readFrom(path, offset, maxBytes)),
  stat(path) {
    const facts = unlessAbsent(() => statSync(path, { bigint: true, throwIfNoEntry: false }));
    return facts && { isFolder: facts.isDirectory(), size: Number(facts.size), modifiedNs: facts.mtimeNs };
  },
  list: (folder) => unlessAbsent(() => readdirSync(folder)) ?? [],
  makeFolder: (path, mode) => void mkdirSync(path, { recursive: true, mode }),
  write: (path, content, mode) => replaceFile(path, content, { mode }),
  create: (path, content) => createFile(path, content) === 'created',
  remove: (path) => unlessAbsent(() => unlinkSync(path)),
};

const scratch = Buffer.allocUnsafeSlow(64 * 1024);

/** Opening a file makes NFS ask the server, which a `stat` would not. */
function readFrom(path: string, offset: number, maxBytes: number): Buffer {
  return withFile(path, 'r', (descriptor) => {
    const chunks: Buffer[] = [];
    let length = 0;
    for (let count = scratch.length; count === scratch.length; length += count) {
      count = readSync(descriptor, scratch, 0, Math.min(scratch.length, maxBytes - length), offset + length);
      chunks.push(Buffer.from(scratch.subarray(0, count)));
    }
    return chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
  });
}

/** A withdrawn block is a plain file where a folder would be. */
function unlessAbsent<Result>(call: () => Result): Result | undefined {
  return ifExists(call, ['ENOENT', 'ENOTDIR']);
}
