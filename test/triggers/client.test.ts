import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { execa } from 'execa';
import { expect } from 'vitest';
import { inBothModes } from '../support/modes.ts';
import { awaitFile, test as embeddedTest, parseTrace, type Workspace } from '../support/workspace.ts';

const PROGRAM = readFileSync(new URL('client-program.mts', import.meta.url), 'utf8');
const OPEN = PROGRAM.slice(0, PROGRAM.indexOf('const run'));

function install(workspace: Workspace): void {
  mkdirSync(workspace.path('node_modules'));
  symlinkSync(process.cwd(), workspace.path('node_modules/headwater'));
}

/** What a user's program prints, with the package installed beside it. */
async function outputOf(workspace: Workspace, program: string): Promise<string> {
  install(workspace);
  const [flag, site] = workspace.runFlags;
  const env = { HEADWATER_STACK: '', ...workspace.env, SITE: flag === '--site' ? site : undefined };
  const file = workspace.write('program.mjs', program);
  const { stdout, stderr } = await execa(process.execPath, [file], { cwd: workspace.folder, env });
  expect(stderr).toBe('');
  return stdout;
}

inBothModes((test) => {
  test('a program starts a run, watches it and fetches its output', async ({ workspace }) => {
    workspace.workflow(`
      params: { quality: { type: integer } }
      tasks: { align: { env: { QUALITY: "{{ params.quality }}" }, run: 'echo "é $QUALITY"' } }`);
    const lines = (await outputOf(workspace, PROGRAM)).trim().split(/ *\n/);

    expect(lines.at(0)).toBe('run.begin');
    expect(lines.slice(-3)).toEqual(['node.completed align', 'run.end', 'align finished é 30']);
  });

  test('a program is refused a used id, cancels a run, waits for it and gets its trace', async ({ workspace }) => {
    workspace.workflow(`tasks: { slow: { run: '${awaitFile('never')}' } }`);
    const program = `${OPEN}
      import { Refusal } from 'headwater/client';
      const start = () => client.start('flow.yaml', { id: '${workspace.id}', site: process.env.SITE });
      const run = await start();
      const refusals = [await start().catch((error) => error), await client.wait('absent').catch((error) => error)];
      await client.cancel(run, 'enough');
      const { status } = await client.wait(run);
      const causes = refusals.map((error) => error instanceof Refusal && error.problems[0].cause);
      console.log(JSON.stringify({ causes, status, trace: await client.trace(run) }));`;
    const { causes, status, trace } = JSON.parse(await outputOf(workspace, program));

    expect(causes).toEqual([`there is already a run "${workspace.id}"`, 'there is no run "absent"']);
    expect(status).toBe('stopped');
    expect(parseTrace(trace)).toEqual(await workspace.trace());
  });
});

embeddedTest('the types accept a program, and catch a wrong one', async ({ workspace }) => {
  install(workspace);
  workspace.write('right.mts', PROGRAM);
  workspace.write('wrong.mts', `${OPEN}(await client.status('run')).status === 'done';`);
  const types = ['--types', 'node', '--typeRoots', `${process.cwd()}/node_modules/@types`];
  const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2023', ...types];
  const tsc = execa({ cwd: workspace.folder, preferLocal: true, localDir: process.cwd(), reject: false, lines: true });

  expect((await tsc`tsc ${flags} right.mts wrong.mts`).stdout).toEqual([
    expect.stringMatching(/^wrong.mts.*no overlap/),
  ]);
});
