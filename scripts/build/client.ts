import { execa } from 'execa';
import { bundle } from '../bundle.ts';

await Promise.all([
  // Splitting keeps the AWS SDK from a program that uses only a folder.
  bundle({ entryPoints: ['library/client.ts'], outdir: 'dist/client', splitting: true }),
  execa({ preferLocal: true, stdio: 'inherit' })`tsc --project library/tsconfig.client.json`,
]);
