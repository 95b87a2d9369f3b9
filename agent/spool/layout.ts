/**
 * A run's spool folder:
 *
 *     live                     the run's id, for as long as it has not ended
 *     wrapper.sh, bin/         what a compute node runs
 *     grace                    seconds between TERM and KILL
 *     lag                      milliseconds that another host's write may take to show
 *     added/                   what tries added, if the site has an allow list
 *     texts/                   scripts and lists
 *     jobs/                    the cluster executor's own
 *     tries/BLOCK/ID           a launch's status file, whose creation is the claim
 *     tries/BLOCK/ID.out, .err its output
 */
export function runFolder(spool: string, uid: string): string {
  if (!/^[\w-]+$/.test(uid)) throw new Error(`"${uid}" is not a run's uid`);
  return `${spool}/${uid}`;
}

export const LAG_FILE = 'lag';

export const BLOCK_SIZE = 256;

export function blockOf(launch: number): number {
  return Math.floor(launch / BLOCK_SIZE);
}

export function blockPath(folder: string, block: number): string {
  return `${folder}/tries/${block}`;
}

export function statusPath(folder: string, launch: number): string {
  return `${blockPath(folder, blockOf(launch))}/${launch}`;
}

export function outputPath(folder: string, launch: number, stream: 'stdout' | 'stderr'): string {
  return `${statusPath(folder, launch)}.${stream === 'stdout' ? 'out' : 'err'}`;
}

export function askPath(folder: string, launch: number, ask: string, part: 'ask' | 'answer'): string {
  return `${statusPath(folder, launch)}.${ask}.${part}`;
}
