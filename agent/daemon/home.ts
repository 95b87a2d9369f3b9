import { join } from 'node:path';

/** Where a site keeps its own files, under its root. */
export function homeOf(root: string, site: string): { spool: string; lease: string } {
  const home = join(root, '.headwater', 'sites', site);
  return { spool: join(home, 'spool'), lease: join(home, 'lease') };
}
