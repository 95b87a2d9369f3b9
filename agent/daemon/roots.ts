import { existsSync } from 'node:fs';
import { holderOf } from '../../shared/files/lease.ts';
import { Refusal } from '../../shared/refusal.ts';
import { liveRuns } from '../spool/run-spool.ts';
import { systemFiles } from '../system-files.ts';
import { homeOf } from './home.ts';
import type { Link } from './link.ts';

/**
 * Claims lie under the root, so an agent started in another folder would not see them, and would start jobs again.
 * This records the root, and gives the live runs of the site's earlier ones: each run's root by its uid.
 */
export async function declareRoot(link: Link, site: string, root: string): Promise<Map<string, string>> {
  const known = await link.readRoots();
  const elsewhere = new Map<string, string>();
  for (const other of known.filter((each) => each !== root)) {
    const { lease, spool } = homeOf(other, site);
    if (!existsSync(lease)) continue;
    const holder = holderOf(lease);
    if (holder) {
      throw new Refusal({
        cause: `the site ${site} is served from ${other}, by process ${holder.pid} on ${holder.host}`,
        remedy: `Pass --root ${other} to stand by for that agent. To move the site, stop that agent first.`,
      });
    }
    for (const run of liveRuns(systemFiles, spool)) elsewhere.set(run.uid, other);
  }
  const roots = [root, ...new Set(elsewhere.values())];
  if (roots.join('\0') !== known.join('\0')) await link.writeRoots(roots);
  return elsewhere;
}
