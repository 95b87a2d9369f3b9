import { isAscii } from 'node:buffer';
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Plugin } from 'esbuild';
import { execa } from 'execa';
import { bundle } from '../bundle.ts';

const BIN = resolve('dist/cli/headwater.js');
const scratch = mkdtempSync(join(tmpdir(), 'headwater-build-'));

const keepImportApart: Plugin = {
  name: 'keep-import-apart',
  setup: (build) =>
    build.onResolve({ filter: /\/import-module\.(ts|js)$/ }, () => ({ path: './import-module.js', external: true })),
};

rmSync('dist/cli', { recursive: true, force: true });
await buildProgram();
await fillCodeCache();
rmSync(scratch, { recursive: true });

/**
 * The first pass drops unused code and cuts the rest into chunks. The second joins the chunks into one script, in which
 * each is still run only when a command imports it.
 */
async function buildProgram(): Promise<void> {
  await bundle({
    entryPoints: ['cli/main.ts'],
    outdir: scratch,
    splitting: true,
    banner: {},
    plugins: [keepImportApart],
  });
  await bundle({
    entryPoints: { program: join(scratch, 'main.js') },
    outdir: 'dist/cli',
    format: 'cjs',
    minifyWhitespace: true,
    legalComments: 'linked',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'programUrl' },
    banner: {
      js: "(function (require, filename) { 'use strict'; const programUrl = require('node:url').pathToFileURL(filename).href;",
    },
    footer: { js: '})' },
    plugins: [keepImportApart],
  });
  if (!isAscii(readFileSync('dist/cli/program.js'))) throw new Error('The bundle is not ASCII, as cli/bin.ts needs.');
  const entryPoints = { headwater: 'cli/bin.ts', 'import-module': 'shared/import-module.ts' };
  await bundle({ entryPoints, outdir: 'dist/cli', format: 'cjs', banner: {} });
  // Node starts a CommonJS file sooner than a module.
  writeFileSync('dist/cli/package.json', '{ "type": "commonjs" }\n');
  chmodSync(BIN, 0o755);
}

async function fillCodeCache(): Promise<void> {
  const tasks = {
    part: { each: ['a', 'b'], outputs: { OUT: '{{ key }}' }, run: 'touch "$OUT"' },
    whole: { needs: ['part'], run: 'true' },
  };
  writeFileSync(join(scratch, 'flow.json'), JSON.stringify({ tasks }));
  for (const command of [
    'run flow.json --dry-run',
    'run flow.json --id warm',
    'resume warm',
    'status warm',
    'validate flow.json',
    'ls',
  ]) {
    // A machine that builds need not be one that can run workflows.
    await execa(process.execPath, [BIN, ...command.split(' ')], {
      cwd: scratch,
      env: { HEADWATER_STACK: '' },
      reject: false,
      timeout: 30_000,
    });
  }
}
