import { resolve } from 'node:path';
import { type Clock, sleep } from '../shared/clock.ts';
import type { FileStamp, Look, Seen, WantedSheet } from '../shared/protocol/look.ts';
import { Refusal } from '../shared/refusal.ts';
import { under } from '../shared/workflow/expand/paths.ts';
import { MAX_SHEET_BYTES } from '../shared/workflow/limits.ts';
import { errorMessage, isLasting } from './errors.ts';
import type { Files } from './files.ts';
import { SLICE_MS } from './pace.ts';
import { stampOf, sumOf } from './spool/stamp.ts';

/** Says why the site will not look at that path. */
export type Bounds = (path: string) => Promise<string | undefined>;

export interface Looking {
  files: Files;
  clock: Clock;
  root: string;
  /** Whether that sheet is worth waiting for, if it matches no sum. */
  isPatient(sheet: WantedSheet): boolean;
  bounds?: Bounds;
}

export class NotYetVisible extends Error {}

/** Throws if it could not find out. */
export async function takeLook(look: Look, looking: Looking): Promise<Seen> {
  const workdir = resolve(looking.root, look.workdir);
  const sheets: [string, Seen['sheets'][string]][] = [];
  for (const sheet of look.sheets)
    sheets.push([sheet.path, await lookAtSheet(under(workdir, sheet.path), sheet, looking)]);
  const stamps: [string, FileStamp | null][] = [];
  const { clock } = looking;
  let restedMs = clock.elapsedMs();
  for (const path of look.paths) {
    if (clock.elapsedMs() - restedMs > SLICE_MS) {
      await sleep(clock, 0);
      restedMs = clock.elapsedMs();
    }
    const place = under(workdir, path);
    stamps.push([path, looking.bounds && (await looking.bounds(place)) ? null : stampAt(looking.files, place)]);
  }
  return { sheets: Object.fromEntries(sheets), files: Object.fromEntries(stamps) };
}

/** A file that may not be seen is as good as absent. */
export function stampAt(files: Files, path: string): FileStamp | null {
  try {
    const facts = files.stat(path);
    return facts ? stampOf(facts) : null;
  } catch (error) {
    if (isLasting(error)) return null;
    throw error;
  }
}

async function lookAtSheet(path: string, wanted: WantedSheet, looking: Looking): Promise<Seen['sheets'][string]> {
  const problem = (cause: string, remedy: string) => ({ problems: [{ place: path, cause, remedy }] });
  const outside = await looking.bounds?.(path);
  if (outside) return problem(outside, "Move it, or add its folder to the site's allow list.");
  const isPatient = looking.isPatient(wanted);
  const sum = wanted.sum ?? wanted.writer?.sum;
  if (isPatient && !sum) throw new NotYetVisible();
  try {
    const size = looking.files.stat(path)?.size ?? 0;
    if (size > MAX_SHEET_BYTES) return problem(`the sheet is over ${MAX_SHEET_BYTES / 2 ** 20} MiB`, 'Split it.');
    const bytes = looking.files.read(path, 0, MAX_SHEET_BYTES + 1);
    const isWhole = bytes && (isPatient || wanted.sum) && sumOf(bytes) === sum;
    if (isPatient && !isWhole) throw new NotYetVisible();
    if (!bytes) return problem('there is no such file', 'Check the path of the sheet.');
    if (wanted.sum && !isWhole) return problem('it has changed since its task wrote it', 'Run that task again.');
    const { readSheet } = await import('../shared/workflow/sheet.ts');
    return readSheet(path, bytes);
  } catch (error) {
    if (error instanceof Refusal) return { problems: error.problems };
    if (!isLasting(error)) throw error;
    return problem(`it cannot be read (${errorMessage(error)})`, 'Name a file that you may read.');
  }
}
