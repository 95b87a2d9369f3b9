import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

const cache = resolve(process.env.HEADWATER_TEST_CACHE || fileURLToPath(new URL('../../.cache', import.meta.url)));

/** Installs Python packages in a folder of their own, once, and gives its `bin` folder. */
export async function installPython(name: string, packages: string[], create = createVenv): Promise<string> {
  const folder = join(cache, name);
  const marker = join(folder, 'installed');
  if (!existsSync(marker)) {
    console.error(`Installing ${name} in ${folder}; this happens once.`);
    rmSync(folder, { recursive: true, force: true });
    await create(folder);
    await execa(join(folder, 'bin/python'), ['-m', 'pip', 'install', '--quiet', ...packages]);
    writeFileSync(marker, '');
  }
  return join(folder, 'bin');
}

function createVenv(folder: string): Promise<unknown> {
  return execa('python3', ['-m', 'venv', folder]);
}
