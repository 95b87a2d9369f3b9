import { execa } from 'execa';
import { bundle } from '../bundle.ts';

await Promise.all([
  // The construct must use the same CDK as the app that it is put in.
  bundle({
    entryPoints: ['cdk/index.ts', 'cdk/app.ts'],
    outdir: 'dist/cdk',
    splitting: true,
    external: ['aws-cdk-lib', 'constructs'],
  }),
  execa({ preferLocal: true, stdio: 'inherit' })`tsc --project cdk/tsconfig.json`,
]);
