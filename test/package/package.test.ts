import { cpSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { awsEnvironment } from '../emulators/server.ts';
import { available } from '../support/requires.ts';
import { Workspace } from '../support/workspace.ts';

const project = new Workspace();
const inProject = execa({ cwd: project.folder, reject: false, all: true });
const node24 = process.env.HEADWATER_TEST_NODE24;
const nodes = [process.execPath, ...(available('Node 24 (HEADWATER_TEST_NODE24)', !!node24) && node24 ? [node24] : [])];

beforeAll(async () => {
  // A copy without the build scripts, since packing would otherwise rebuild dist/ under the other tests.
  const copy = project.path('source');
  for (const name of ['package.json', 'dist', 'examples']) cpSync(name, `${copy}/${name}`, { recursive: true });
  await execa('npm', ['pkg', 'delete', 'scripts'], { cwd: copy });
  const { stdout: tarball } = await execa('npm', ['pack', '--silent'], { cwd: copy });
  project.write('package.json', '{ "type": "module" }');
  const { all, exitCode } = await inProject('npm', [
    'install',
    '--prefer-offline',
    '--no-audit',
    `./source/${tarball}`,
  ]);
  expect([exitCode, all]).toEqual([0, expect.not.stringMatching(/deprecat|EBADENGINE/i)]);
  rmSync(copy, { recursive: true });
});

afterAll(() => rmSync(project.folder, { recursive: true }));

describe.each(nodes)('the installed tarball, on %s', (node) => {
  const headwater = (...words: string[]) =>
    inProject(node, ['node_modules/.bin/headwater', ...words], { env: awsEnvironment('http://127.0.0.1:9') });

  test('runs the example in TypeScript, with no warning', async () => {
    const { exitCode, all } = await headwater('run', 'node_modules/headwater/examples/germline/germline.ts', '-j', '4');

    expect([exitCode, all]).toEqual([0, expect.not.stringMatching(/warning|deprecat/i)]);
  });

  test('brings no CDK, and deploy names the command that adds it', async () => {
    const { exitCode, all } = await headwater('deploy', '--yes');

    expect([exitCode, project.exists('node_modules/aws-cdk-lib')]).toEqual([2, false]);
    expect(all).toMatch(/^deploying needs[^\n]*\n[^\n]*npm install aws-cdk aws-cdk-lib constructs[^\n]*$/);
  });

  test('has a library and a client that import', async () => {
    const program =
      "for (const name of ['headwater', 'headwater/client']) console.log(Object.keys(await import(name)).length > 0)";

    expect((await inProject(node, ['--input-type=module', '--eval', program])).all).toBe('true\ntrue');
  });
});

test('the types of the library and the client need no other package', async () => {
  project.write(
    'use.ts',
    `import { workflow } from 'headwater';
     import * as client from 'headwater/client';
     const flow = workflow({ name: 'typed', params: { sheet: { type: 'path' } } });
     // @ts-expect-error
     export const used = [flow.params.shet, client];`,
  );
  const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2023', 'use.ts'];

  expect(await inProject(resolve('node_modules/.bin/tsc'), flags)).toMatchObject({ exitCode: 0, all: '' });
});
