import { readdirSync, utimesSync } from 'node:fs';
import { expect } from 'vitest';
import { awaitFile, test } from '../support/workspace.ts';

test('clean removes old ended runs, leaves outputs and history, and a cleaned run resumes', async ({ workspace }) => {
  workspace.workflow(`
    tasks:
      a: { outputs: { OUT: a.txt }, run: 'echo a >>ran; touch "$OUT"' }
      b: { needs: [a], run: test -e mended }`);
  await workspace.run();
  const [uid] = readdirSync(workspace.path('.headwater/spool'));
  const folder = workspace.path(`.headwater/spool/${uid}`);
  expect(await workspace.output('clean')).toContain('Nothing to remove');

  utimesSync(folder, 1, 1);
  expect(await workspace.output('clean', '--dry-run')).toBe(`Would remove ${folder} (${workspace.id})`);
  expect(JSON.parse(await workspace.output('clean', '--json'))).toEqual([{ run: workspace.id, folder }]);
  expect(readdirSync(workspace.path('.headwater/spool'))).toEqual([]);

  workspace.write('mended');
  expect((await workspace.resume()).exitCode).toBe(0);
  expect(workspace.lines('ran')).toEqual(['a']);
});

test('clean never touches a run that has not ended', async ({ workspace }) => {
  workspace.workflow(`tasks: { a: { run: 'touch begun; ${awaitFile('go')}' } }`);
  const run = workspace.run();
  await workspace.untilExists('begun');

  expect(await workspace.output('clean', '--older-than', '0')).toContain('Nothing to remove');
  expect(await workspace.headwater('clean', workspace.id)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('has not ended'),
  });
  workspace.write('go');
  expect((await run).exitCode).toBe(0);
  expect(await workspace.output('clean', workspace.id)).toContain('Removed');
});

test("clean serves a site's root, and finishes a removal that was cut short", async ({ workspace }) => {
  const spool = 'root/.headwater/sites/lab/spool';
  for (const name of ['ended/wrapper.sh', 'going/live', 'cut.removing/texts/a'])
    workspace.write(`${spool}/${name}`, 'x');
  await workspace.output('clean', '--root', 'root', '--older-than', '0');

  expect(readdirSync(workspace.path(spool))).toEqual(['going']);
});

test.for([['--older-than', '7'], ['no-such-run']])('clean refuses %s', async (words, { workspace }) => {
  expect((await workspace.headwater('clean', ...words)).exitCode).toBe(2);
});
