import {
  closeSync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  renameSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { hasCode } from '../shared/files/missing.ts';
import type { Files } from './files.ts';

export const systemFiles: Files = {
  read: (path, offset = 0, maxBytes = Number.POSITIVE_INFINITY) => unlessAbsent(() => readFrom(path, offset, maxBytes)),
  stat(path) {
    const facts = unlessAbsent(() => statSync(path, { bigint: true, throwIfNoEntry: false }));
    return facts && { isFolder: facts.isDirectory(), size: Number(facts.size), modifiedNs: facts.mtimeNs };
  },
  list: (folder) => unlessAbsent(() => readdirSync(folder)) ?? [],
  makeFolder: (path, mode) => void mkdirSync(path, { recursive: true, mode }),
  write: (path, content, mode) => withDraft(path, content, mode, (draft) => renameSync(draft, path)),
  create(path, content) {
    try {
      withDraft(path, content, undefined, (draft) => linkSync(draft, path));
      return true;
    } catch (error) {
      if (hasCode(error, 'EEXIST')) return false;
      throw error;
    }
  },
  remove: (path) => unlessAbsent(() => unlinkSync(path)),
};

const scratch = Buffer.allocUnsafeSlow(64 * 1024);

/** Opening a file makes NFS ask the server, which a `stat` would not. */
function readFrom(path: string, offset: number, maxBytes: number): Buffer {
  const descriptor = openSync(path, 'r');
  try {
    const chunks: Buffer[] = [];
    let length = 0;
    for (let count = scratch.length; count === scratch.length; length += count) {
      count = readSync(descriptor, scratch, 0, Math.min(scratch.length, maxBytes - length), offset + length);
      chunks.push(Buffer.from(scratch.subarray(0, count)));
    }
    return chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
  } finally {
    closeSync(descriptor);
  }
}

function withDraft(path: string, content: string | Buffer, mode: number | undefined, publish: (draft: string) => void) {
  const draft = `${path}.${Math.random().toString(36).slice(2)}.draft`;
  try {
    writeFileSync(draft, content, { mode, flag: 'wx' });
    publish(draft);
  } finally {
    unlessAbsent(() => unlinkSync(draft));
  }
}

function unlessAbsent<Result>(call: () => Result): Result | undefined {
  try {
    return call();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}
