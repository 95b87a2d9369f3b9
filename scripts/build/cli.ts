import { chmodSync } from 'node:fs';
import { bundle } from '../bundle.ts';

// Splitting keeps what a command does not use out of its start-up.
await bundle({ entryPoints: { headwater: 'cli/main.ts' }, outdir: 'dist/cli', splitting: true });
chmodSync('dist/cli/headwater.js', 0o755);
