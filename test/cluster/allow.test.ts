import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { openGate, questionBounds } from '../../agent/site/allow.ts';
import type { Launch } from '../../shared/protocol/orders.ts';
import { workflowDigest } from '../../shared/workflow/digest.ts';
import type { Task, Workflow } from '../../shared/workflow/workflow.ts';

const root = realpathSync(mkdtempSync(join(tmpdir(), 'headwater-allow-')));
afterAll(() => rmSync(root, { recursive: true }));

const allowed = join(root, 'data');
mkdirSync(join(allowed, 'deep/er'), { recursive: true });
mkdirSync(join(root, 'data-private'));
symlinkSync(join(root, 'data-private'), join(allowed, 'out'));
symlinkSync('../data-private/new', join(allowed, 'dangling'));
symlinkSync('deep/er', join(allowed, 'down'));
symlinkSync('loop', join(allowed, 'loop'));
symlinkSync('data', join(root, 'alias'));

const task: Task = {
  name: 'align',
  script: 'aligner "$SAMPLE"',
  env: { SAMPLE: [{ from: 'key' }], MODE: 'fast' },
  placement: { queue: 'long' },
};
const workflow: Workflow = { name: 'w', params: {}, tables: {}, limits: {}, onFailure: 'stop', tasks: [task] };
const env = { SAMPLE: 'S1', MODE: 'fast' };
const launch: Launch = { id: 1, node: 'align[S1]', try: 1, script: 'id', cpus: 1, env, placement: { queue: 'long' } };
const script = task.script ?? '';

const byDigest = (sent = workflow) =>
  openGate({ workflows: [workflowDigest(workflow)] }, { workflow: sent, workdir: '.' }, root);
const byFolder = (workdir = allowed) => openGate({ folders: [join(root, 'alias')] }, { workflow, workdir }, workdir);

test('a listed workflow runs, and one that differs is refused with its digest', async () => {
  const other = { ...workflow, tasks: [{ ...task, script: 'other' }] };

  expect(await (await byDigest()).whyRefused(launch, script, [])).toBeUndefined();
  expect(await (await byDigest(other)).whyRefused(launch, 'other', [])).toContain(workflowDigest(other));
});

test.each<[string, Partial<Launch>, string?]>([
  ['script', {}, 'other'],
  ['task', { node: 'constructor' }],
  ['variable', { env: { ...env, BASH_ENV: 'x' } }],
  ['input', { inputs: { LD_PRELOAD: 'x' } }],
  ['list', { lists: { PATH: 'x' } }],
  ['fixed value', { env: { ...env, MODE: 'slow' } }],
  ['container', { placement: { queue: 'long', container: 'x.sif' } }],
])("an order with another %s than the workflow's is refused", async (_, change, text = script) => {
  expect(await (await byDigest()).whyRefused({ ...launch, ...change }, text, [])).toContain('does not match');
});

test("a task that the run's own try added is allowed", async () => {
  const added = { ...launch, node: 'more' };

  expect(await (await byDigest()).whyRefused(added, script, [{ ...task, name: 'more' }])).toBeUndefined();
});

test.each(['.', 'not/yet/there', `${root}/alias/deep`, 'down/x', 's3://bucket/key', ''])(
  'the input %j is inside',
  async (path) => {
    expect(await (await byFolder()).whyRefused({ ...launch, inputs: { IN: path } }, script, [])).toBeUndefined();
  },
);

test.each([
  '..',
  '../data-private',
  'out/new/file',
  'dangling',
  'out/../x',
  'down/../../x',
  'loop',
  'a\0b',
  '/etc/passwd',
])('the path %j is outside', async (path) => {
  const gate = await byFolder();
  for (const change of [{ cwd: path }, { outputs: { OUT: path } }, { inputs: { IN: path } }]) {
    expect(await gate.whyRefused({ ...launch, ...change }, script, [])).toContain('outside the folders');
  }
});

test('a workdir outside the folders refuses the whole run', async () => {
  expect((await byFolder(join(allowed, 'out'))).refusal).toBe(
    `"${root}/data-private" is outside the folders that the site allows`,
  );
});

test('a site that lists only workflows answers questions about its root alone', async () => {
  const whyOutside = await questionBounds({ workflows: [] }, allowed);

  expect([await whyOutside(`${allowed}/a.csv`), await whyOutside('/etc/passwd')]).toEqual([
    undefined,
    expect.any(String),
  ]);
});
