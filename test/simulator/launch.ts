import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Plugin } from 'esbuild';
import { execa } from 'execa';
import { bundle } from '../../scripts/bundle.ts';
import type { Job } from './main.ts';

/** Runs the simulator as one bundle. A lazy import would otherwise take real time, and no seed would replay. */
export async function launch<Result>(job: Job, plugins: Plugin[] = []): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'headwater-simulator-'));
  const outfile = join(folder, 'simulator.mjs');
  try {
    await bundle({ entryPoints: [fileURLToPath(new URL('main.ts', import.meta.url))], outfile, plugins });
    // Nearly all that a run allocates dies with it, so a roomy young generation saves most of the collecting.
    const words = ['--max-semi-space-size=64', outfile, JSON.stringify(job)];
    return JSON.parse((await execa(process.execPath, words, { stderr: 'inherit' })).stdout);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
