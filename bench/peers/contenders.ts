import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { headwaterBin } from '../../test/support/bin.ts';
import type { Bench } from '../harness.ts';
import { type Shape, TOUCH, TOUCH_SCRIPT, writeWorkflow } from '../shapes.ts';

const PACKAGES = ['hyperqueue==0.27.0', 'snakemake==9.27.2', 'parsl==2026.11.30'];
const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const venv = join(
  process.env.HEADWATER_TEST_CACHE ?? here('../../.cache'),
  `peers-${PACKAGES.join('-').replaceAll('=', '')}`,
);

export type Contender = 'Headwater' | 'Headwater with scripts' | 'make' | 'HyperQueue' | 'Parsl' | 'Snakemake';

export async function installPeers(bench: Bench): Promise<void> {
  if (existsSync(join(venv, 'installed'))) return;
  bench.note(`Installing ${PACKAGES.join(', ')} in ${venv}`);
  await execa('python3', ['-m', 'venv', venv]);
  await execa(join(venv, 'bin/pip'), ['install', '--quiet', ...PACKAGES]);
  writeFileSync(join(venv, 'installed'), '');
}

/** The command with which each runs the shape on two slots, in a folder that has an empty out/. */
export async function commandsFor(bench: Bench, shape: Shape): Promise<Record<Contender, string[]>> {
  const folder = bench.folder();
  const [json, makefile] = [join(folder, 'shape.json'), join(folder, 'Makefile')];
  writeFileSync(json, JSON.stringify(shape.tasks));
  const outputs = (ids: string[]) => ids.map((id) => `out/${id}`).join(' ');
  const rules = shape.tasks.map(({ id, parents }) => `out/${id}: ${outputs(parents)}\n\t@touch "$@"\n`);
  writeFileSync(makefile, `SHELL := bash\nall: ${outputs(shape.tasks.map(({ id }) => id))}\n${rules.join('')}`);
  const python = join(venv, 'bin/python');
  const snakemake = [
    join(venv, 'bin/snakemake'),
    '-s',
    here('Snakefile'),
    '-c2',
    '--scheduler',
    'greedy',
    '--config',
    `shape=${json}`,
  ];
  const headwater = async (command: string) => {
    const workflow = await writeWorkflow(bench, shape, command);
    return [process.execPath, headwaterBin, 'run', workflow, '--id', 'bench', '-j', '2'];
  };
  return {
    Headwater: await headwater(TOUCH),
    'Headwater with scripts': await headwater(TOUCH_SCRIPT),
    make: ['make', '-j2', '-f', makefile],
    HyperQueue: [python, here('hyperqueue_run.py'), json],
    Parsl: [python, here('parsl_run.py'), json],
    Snakemake: snakemake,
  };
}
