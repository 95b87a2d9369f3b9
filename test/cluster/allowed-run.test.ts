import { expect } from 'vitest';
import { test } from '../support/workspace.ts';

const WORKFLOW = `
  tasks:
    a: { each: [x], env: { KEY: '{{ key }}', MODE: fast }, priority: 2, run: 'echo a >>ran; hw add more.yaml' }`;

test('the digest that validate prints lets a workflow run, with the tasks that it adds', async ({ workspace }) => {
  workspace.workflow(WORKFLOW);
  workspace.write('more.yaml', 'tasks: { b: { run: echo b >>ran } }');
  const [digest] = /[\da-f]{64}/.exec(await workspace.output('validate', 'flow.yaml')) ?? [];
  workspace.write('site.yaml', `allow: { workflows: [${digest}], folders: [${workspace.folder}] }`);
  const { exitCode, all } = await workspace.run('--config', 'site.yaml');

  expect(exitCode, all).toBe(0);
  expect(workspace.lines('ran')).toEqual(['a', 'b']);
});

test.for([
  ['workflows: []', 'is not in allow.workflows'],
  ['folders: [/no/such/folder]', 'outside the folders that the site allows'],
])('under %s nothing runs', async ([allow, cause], { workspace }) => {
  workspace.workflow(WORKFLOW);
  workspace.write('site.yaml', `allow: { ${allow} }`);
  const { exitCode, all } = await workspace.run('--config', 'site.yaml');

  expect(exitCode).not.toBe(0);
  expect(all).toContain(cause);
  expect(workspace.exists('ran')).toBe(false);
});
