import { execa } from 'execa';
import { bundle } from '../bundle.ts';

await Promise.all([
  bundle({ entryPoints: ['library/index.ts'], outdir: 'dist/library' }),
  execa({ preferLocal: true, stdio: 'inherit' })`tsc --project library/tsconfig.json`,
]);
