import type { Ticket } from '../executors/executor.ts';
import type { Files } from '../files.ts';
import { launchIdOf } from './record.ts';

/**
 * Writes the launches of one submission, all of one run. With `pack` tries to a job, job `n` (from 1) takes tickets
 * `(n - 1) * pack` up to `n * pack`, runs them in turn, and skips any that are already claimed.
 */
export function writeManifest(files: Files, path: string, tickets: Ticket[]): void {
  files.write(path, tickets.map((ticket) => ticket.record()).join(''));
}

/** The ids of a manifest's launches, in order. */
export function readManifest(files: Files, path: string): number[] {
  const records = files.read(path)?.toString().split('\n').slice(0, -1) ?? [];
  return records.map(launchIdOf);
}

/**
 * The bash script to submit, then its arguments. It may be copied and run from any folder, and always exits 0. It takes
 * `n` from the scheduler's array index, or 1 outside an array. On TERM, USR2 or XCPU it sends its command TERM,
 * records the exit and starts no more tries. If it is killed outright, so is the command.
 */
export function wrapperCommand(folder: string, scheduler: 'sge' | 'slurm', manifest: string, pack: number): string[] {
  return [`${folder}/wrapper.sh`, scheduler, folder, manifest, String(pack)];
}
