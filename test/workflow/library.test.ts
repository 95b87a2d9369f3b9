import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { resolve } from 'node:path';
import { execa } from 'execa';
import { describe, expect } from 'vitest';
import { loadWorkflow } from '../../shared/workflow/load.ts';
import { test, type Workspace } from '../support/workspace.ts';

test('the builder gives the digest of the same workflow in YAML', async () => {
  const [yaml, built] = await Promise.all(
    ['yaml', 'ts'].map((end) => loadWorkflow(`examples/germline/germline.${end}`)),
  );
  expect(built?.workflow).toEqual(yaml?.workflow);
  expect(built?.digest).toBe(yaml?.digest);
});

test('a program may import its own modules, await, and read files beside it', async ({ workspace }) => {
  workspace.write('names.txt', 'a');
  workspace.write('command.ts', 'export const command: string = "work";');
  const file = workspace.write(
    'flow.ts',
    `import { readFile } from 'node:fs/promises';
     import { workflow } from 'headwater';
     import { command } from './command';
     const flow = workflow({ name: 'flow' });
     flow.task(await readFile(new URL('names.txt', import.meta.url), 'utf8'), { run: command });
     export default flow;`,
  );
  expect((await loadWorkflow(file)).workflow.tasks).toEqual([{ name: 'a', script: 'work' }]);
  workspace.write('names.txt', 'b');
  expect((await loadWorkflow(file)).workflow.tasks).toEqual([{ name: 'b', script: 'work' }]);
});

test('the published types need no other package, and catch wrong references', async ({ workspace }) => {
  for (const part of ['package.json', 'dist/library']) {
    cpSync(part, workspace.path(`node_modules/headwater/${part}`), { recursive: true });
  }
  cpSync('examples/germline/germline.ts', workspace.path('germline.mts'));
  workspace.write(
    'wrong.mts',
    `import { workflow } from 'headwater';
     const flow = workflow({ name: 'w', params: { sheet: {} }, limits: { db: 1 } });
     const rows = flow.table('rows', { from: flow.params.sheet, key: 'id' });
     const a = flow.task('a', { run: 'x', outputs: { OUT: 'x' }, limit: 'db' });
     flow.task('b', { needs: [a, { task: a, optional: true }, { any: [a.event('e'), a.meter('m', rows.row.id)] }] });
     // @ts-expect-error
     flow.params.shet;
     // @ts-expect-error
     rows.row.other;
     // @ts-expect-error
     a.outputs.BAM;
     // @ts-expect-error
     flow.task('c', { limit: 'bd' });
     // @ts-expect-error
     flow.table('few', { from: rows, key: 'other' });`,
  );
  const compilerOptions = { strict: true, noEmit: true, module: 'nodenext', types: [], lib: ['es2022'] };
  workspace.write('tsconfig.json', JSON.stringify({ compilerOptions }));
  const { all } = await execa({ preferLocal: true, reject: false, all: true })`tsc --project ${workspace.folder}`;
  expect(all).toBe('');
});

describe.concurrent('a driver', () => {
  function writeDriver(workspace: Workspace, body: string): void {
    mkdirSync(workspace.path('node_modules'), { recursive: true });
    if (!workspace.exists('node_modules/headwater'))
      symlinkSync(resolve('.'), workspace.path('node_modules/headwater'));
    workspace.write(
      'driver.mjs',
      `import { existsSync, writeFileSync } from 'node:fs';
       import { openDriver } from 'headwater';
       const driver = openDriver();
       const logs = (name) => driver.addTask(name, { run: 'echo $HEADWATER_NODE >> log' });
       ${body}`,
    );
    workspace.workflow(`
      tasks:
        driver: { run: node driver.mjs }
        after: { needs: driver, run: echo after >> log }`);
  }

  test('keeps a dependency, and loses no task if it forgets to close', async ({ workspace }) => {
    writeDriver(workspace, `const second = logs('second'); driver.addDependency(second, logs('first'));`);
    expect((await workspace.run('-j', '1')).exitCode).toBe(0);
    expect(workspace.lines('log')).toEqual(['first', 'second', 'after']);
  });

  test('is told why tasks were refused, and why a wait cannot be met', async ({ workspace }) => {
    writeDriver(
      workspace,
      `driver.addTask('lost', { needs: ['nobody'] });
       const refused = await driver.waitFor().catch(String);
       const failed = await driver.waitFor(driver.addTask('bad', { run: 'exit 3' })).catch(String);
       writeFileSync('errors', JSON.stringify([refused, failed]));`,
    );
    expect((await workspace.run('-j', '1')).exitCode).toBe(1);
    expect(JSON.parse(workspace.read('errors'))).toEqual([
      expect.stringContaining('there is no task "nobody"'),
      expect.stringMatching(/The wait failed: .*bad/),
    ]);
  });

  test('that is killed does not redo its finished tasks on resume', async ({ workspace }) => {
    writeDriver(
      workspace,
      `await driver.waitFor(logs('first'));
       if (!existsSync('mended')) process.kill(process.pid, 'SIGKILL');
       await driver.waitFor(logs('second'));
       await driver.close();`,
    );
    expect((await workspace.run('-j', '1')).exitCode).toBe(1);
    workspace.write('mended');
    await workspace.output('resume', workspace.id);
    expect(workspace.lines('log')).toEqual(['first', 'second', 'after']);
  });
});
