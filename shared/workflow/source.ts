import { readFileSync } from 'node:fs';
import { fileDigest } from './digest.ts';

export interface Source {
  /** Absolute. */
  file: string;
  fingerprint: string;
}

/** Whether compiling the file again would give the same workflow. It loads no parser. */
export function isSourceUnchanged({ file, fingerprint }: Source): boolean {
  // A program may read anything.
  if (isProgram(file)) return false;
  try {
    const files = (JSON.parse(fingerprint) as [string, string][]).map(([path]) => path);
    return fingerprintOf(new Map(files.map((path) => [path, readFileSync(path, 'utf8')]))) === fingerprint;
  } catch {
    // Compiling it will say what is wrong.
    return false;
  }
}

/** Of the workflow file and its scripts: their texts by absolute path. */
export function fingerprintOf(texts: Map<string, string>): string {
  return JSON.stringify([...texts].map(([path, text]) => [path, fileDigest(text)]));
}

export function isProgram(file: string): boolean {
  return /\.m?[jt]s$/.test(file);
}
