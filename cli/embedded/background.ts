import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { sleep, systemClock } from '../../shared/clock.ts';
import type { Layout } from '../../shared/files/layout.ts';
import { holderOf } from '../../shared/files/lease.ts';

/** Starts a process of its own to carry the run on, and returns once that owns the run or has seen it to its end. */
export async function serveInBackground(layout: Layout, runId: string): Promise<void> {
  // This code is bundled into dist/cli and into dist/client.
  const headwater = fileURLToPath(new URL('../cli/headwater.js', import.meta.url));
  const child = spawn(process.execPath, [headwater, 'serve', runId], {
    env: { ...process.env, HEADWATER_STACK: '' },
    cwd: layout.root,
    detached: true,
    stdio: 'ignore',
  });
  while (child.exitCode === null && child.signalCode === null && !holderOf(layout.part(runId, 'owner'))) {
    await sleep(systemClock, 10);
  }
  child.unref();
}
