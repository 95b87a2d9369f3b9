import type { WantedSheet } from '../shared/protocol/look.ts';
import { LAG_FILE, statusPath } from './spool/layout.ts';
import { parseStatus } from './spool/status-lines.ts';
import type { World } from './world.ts';

/** How long to wait between looks. */
export const LOOK_AGAIN_MS = 1000;
/** How far apart a cluster's clocks may be. Past this, Slurm's and Kerberos's credentials stop working. */
const MAX_SKEW_MS = 300_000;

export type Viewpoint = Pick<World, 'files' | 'clock' | 'host'>;

/** Whether what a task wrote to that sheet may still be on its way to this host. `folder` is the run's spool folder. */
export function mayShowLate(here: Viewpoint, folder: string, { sum, writer }: WantedSheet, waitedMs: number): boolean {
  const { files, clock, host } = here;
  if (!sum && !writer) return false;
  const lagMs = Number(files.read(`${folder}/${LAG_FILE}`)?.toString() ?? 0);
  if (waitedMs >= lagMs) return false;

  const status = writer && files.read(statusPath(folder, writer.launch));
  // No try wrote it, or its run has since been cleaned.
  if (!status) return sum !== undefined;
  return !parseStatus(status).entries.some(
    (entry) =>
      (entry?.kind === 'claim' && entry.claim.host === host) ||
      (entry?.kind === 'exit' && (clock.nowUs() - entry.atUs) / 1000 > lagMs + MAX_SKEW_MS),
  );
}
