import { rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { Layout } from '../../shared/files/layout.ts';
import { homeOf } from '../daemon/home.ts';
import { systemFiles } from '../system-files.ts';

export interface EndedSpool {
  folder: string;
  uid: string;
  endedMs: number;
}

const DOOMED = '.removing';

/** The spool folders under a root whose runs have ended: embedded runs', and those of each site served from there. */
export function endedSpools(root: string): EndedSpool[] {
  const layout = new Layout(root);
  const sites = systemFiles.list(join(layout.home, 'sites'));
  return [layout.spool, ...sites.map((site) => homeOf(root, site).spool)]
    .flatMap((spool) => systemFiles.list(spool).map((name) => join(spool, name)))
    .flatMap((folder) => {
      const facts = systemFiles.stat(folder);
      if (!facts?.isFolder || isLive(folder)) return [];
      // The last change to the folder itself was the removal of its mark.
      return { folder, uid: basename(folder, DOOMED), endedMs: Number(facts.modifiedNs / 1_000_000n) };
    });
}

/**
 * False if its run has been resumed meanwhile. The folder goes at a stroke, by a rename: if claims went one by one, a
 * late job could find its manifest still there and its claim gone, and run a try again.
 */
export async function removeSpool({ folder, uid }: EndedSpool): Promise<boolean> {
  if (isLive(folder)) return false;
  const doomed = join(dirname(folder), `${uid}${DOOMED}`);
  if (folder !== doomed) {
    await rm(doomed, { recursive: true, force: true });
    await rename(folder, doomed);
  }
  await rm(doomed, { recursive: true, force: true });
  return true;
}

function isLive(folder: string): boolean {
  return systemFiles.stat(join(folder, 'live')) !== undefined;
}
