import type { Files } from '../files.ts';
import { blockOf, blockPath, outputPath, statusPath } from './layout.ts';
import { MARK } from './status-lines.ts';

const WITHDRAWN = `${MARK}withdrawn\n`;

/** Claims a launch so that no wrapper can. False if its status file exists already, and that says whose it is. */
export function withdrawLaunch(files: Files, folder: string, launch: number): boolean {
  if (isBlockWithdrawn(files, folder, blockOf(launch))) return true;
  files.makeFolder(blockPath(folder, blockOf(launch)));
  return files.create(statusPath(folder, launch), WITHDRAWN);
}

/** Withdraws a whole block of launches with a plain file where its folder would be. False if something is there. */
export function withdrawBlock(files: Files, folder: string, block: number): boolean {
  return files.create(blockPath(folder, block), WITHDRAWN);
}

export function isBlockWithdrawn(files: Files, folder: string, block: number): boolean {
  return files.stat(blockPath(folder, block))?.isFolder === false;
}

/**
 * Takes back a claim whose wrapper never said who it was, and so cannot be shown to be gone. A folder where its output
 * would go keeps the command from starting. False if it has started already.
 */
export function withdrawEmptyClaim(files: Files, folder: string, launch: number): boolean {
  const output = outputPath(folder, launch, 'stdout');
  if (files.stat(output)?.isFolder === false) return false;
  files.makeFolder(output);
  return true;
}

/** The launches of a block that have a status file, or `withdrawn` if the block was, as a whole. */
export function listClaims(files: Files, folder: string, block: number): number[] | 'withdrawn' {
  const names = files.list(blockPath(folder, block));
  if (names.length === 0 && isBlockWithdrawn(files, folder, block)) return 'withdrawn';
  return names.filter((name) => /^\d+$/.test(name)).map(Number);
}

/** The blocks in which anything has been claimed. */
export function listBlocks(files: Files, folder: string): Set<number> {
  return new Set(files.list(`${folder}/tries`).map(Number));
}
