import type { Files } from '../files.ts';

const NOTHING: Buffer = Buffer.alloc(0);

/** Part of a try's output, and where it lies. A negative offset counts from the end. */
export function readOutput(files: Files, path: string, offset: number, maxBytes: number) {
  if (files.stat(path)?.isFolder) return { bytes: NOTHING, start: 0, size: 0 };
  // Opening the file is what makes NFS fetch its present size.
  const size = (files.read(path, 0, 0) && files.stat(path)?.size) ?? 0;
  const start = offset < 0 ? Math.max(0, size + offset) : offset;
  const bytes = start < size ? files.read(path, start, Math.min(maxBytes, size - start)) : undefined;
  return { bytes: bytes ?? NOTHING, start, size };
}
