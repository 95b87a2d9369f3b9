import { build } from 'esbuild';

await build({
  entryPoints: [
    { in: 'web/page/main.tsx', out: 'page' },
    { in: 'web/page/page.css', out: 'page' },
    { in: 'web/report/report.css', out: 'report' },
  ],
  outdir: 'dist/web',
  bundle: true,
  minify: true,
  format: 'esm',
  // The oldest that a cluster's desktop is likely to have.
  target: ['firefox115', 'chrome111', 'safari16.4'],
  logLevel: 'warning',
});
