import type { Files } from '../files.ts';

/** Part of a try's output, and where it lies. A negative offset counts from the end. */
export function readOutput(files: Files, path: string, offset: number, maxBytes: number) {
  if (files.stat(path)?.isFolder) return { bytes: Buffer.alloc(0), start: 0, size: 0 };
  // Opening the file is what makes NFS fetch its present size.
  files.read(path, 0, 0);
  const size = files.stat(path)?.size ?? 0;
  const start = offset < 0 ? Math.max(0, size + offset) : offset;
  const bytes = files.read(path, start, Math.max(0, Math.min(maxBytes, size - start))) ?? Buffer.alloc(0);
  return { bytes, start, size };
}
