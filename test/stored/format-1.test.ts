import { cpSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { parseTrace, test } from '../support/workspace.ts';

// A real run, with its paths, host and user renamed. Its files never change: a new format gets a folder of its own.
const fixture = fileURLToPath(new URL('../fixtures/format-1', import.meta.url));
const expected = (name: string) => readFileSync(`${fixture}/${name}`, 'utf8');

test('a run stored in format 1 has the status and the traces that it had then', async ({ workspace }) => {
  cpSync(`${fixture}/log`, workspace.path('.headwater/runs/stored/log'), { recursive: true });

  // Later versions may add fields and columns, but may not change these.
  expect(await workspace.status('stored')).toMatchObject(JSON.parse(expected('status.json')));
  for (const attempt of ['1', '2', '3']) {
    const trace = await workspace.output('trace', 'stored', '--attempt', attempt);
    expect(parseTrace(trace)).toMatchObject(parseTrace(expected(`trace-${attempt}.tsv`)));
  }
});
