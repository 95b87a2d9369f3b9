import { rmSync } from 'node:fs';
import { bundle } from '../bundle.ts';

// The folder is one asset for all the functions, so a chunk of an earlier build must not linger in it.
rmSync('dist/functions', { recursive: true, force: true });
await bundle({
  entryPoints: ['functions/handlers/*.ts'],
  outdir: 'dist/functions',
  outExtension: { '.js': '.mjs' },
  splitting: true,
});
