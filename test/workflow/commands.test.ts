import { readFileSync, statSync, truncateSync } from 'node:fs';
import { Ajv } from 'ajv';
import { load } from 'js-yaml';
import { describe, expect } from 'vitest';
import { loadWorkflow } from '../../shared/workflow/load.ts';
import { isSourceUnchanged } from '../../shared/workflow/source.ts';
import { test } from '../support/workspace.ts';
import { graphOf, idsOf, neededBy } from './support.ts';

const OVER_A_SHEET = `
  params: { sheet: { type: path } }
  tables: { lanes: { from: "{{ params.sheet }}", key: [sample, lane] }, samples: { from: lanes, key: sample } }
  tasks:
    align: { each: lanes, run: "echo {{ row.lane }}" }
    merge: { each: samples, needs: align }
`;

describe.concurrent('validate', () => {
  test('prints the joins, and warns of a lookup in a command', async ({ workspace }) => {
    workspace.workflow(OVER_A_SHEET);
    workspace.write('s.csv', 'sample,lane\nA,1\nA,2\n');
    const output = await workspace.output('validate', 'flow.yaml', '-p', 'sheet=s.csv');
    expect(output).toContain('flow is valid: 2 tasks, 3 nodes.');
    expect(output).toMatch(/merge <- align +by sample/);
    expect(output).toContain('the command of align holds {{ row.lane }}');
  });

  test('says what it could not check, but refuses a named sheet that is absent', async ({ workspace }) => {
    workspace.workflow(OVER_A_SHEET);
    expect(await workspace.output('validate', 'flow.yaml')).toContain('Not checked: what rests on sheet');
    expect(await workspace.headwater('validate', 'flow.yaml', '-p', 'sheet=no.csv')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('no.csv: there is no such file'),
    });
  });

  test.for([
    ['flow.yaml', 'tasks:\n  a: { needs: [b] }\n  b: { needs: [a] }', /^flow.yaml:2:16: .*cycle.*a -> b -> a/],
    ['flow.yaml', 'tasks: { a: { script: gone.sh } }', /^flow.yaml:1:15: .*gone.sh: there is no such file/],
    ['flow.json', '{\n\t"tasks": { "a": { "cpus": 0 } }\n}', /^flow.json:2:\d+: "0"/],
    ['flow.ts', 'const = 1', /^flow.ts:1:7: /],
    ['flow.ts', 'export const flow = 1', /exports no workflow/],
    ['flow.ts', 'throw new Error("no samples")', /^flow.ts: .*no samples/],
    ['flow.ts', 'export default { tasks: { a: { needs: ["b"] } } }', /^flow.ts: tasks.a.needs.0: there is no task "b"/],
  ] as const)('refuses %s with %j', async ([file, text, message], { workspace }) => {
    workspace.write(file, text);
    const { exitCode, stderr } = await workspace.headwater('validate', file);
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(message)]);
  });
});

test('a file over the limit is refused unread', async ({ workspace }) => {
  truncateSync(workspace.write('big.yaml'), 2 ** 33);
  await expect(loadWorkflow(workspace.path('big.yaml'))).rejects.toThrow('over the limit of 32 MiB');
});

test('a file saved on Windows has the same digest, and an edited script is a change', async ({ workspace }) => {
  const loadSaved = (save: (text: string) => string) => {
    workspace.write('s.sh', save('echo a\necho b\n'));
    return loadWorkflow(
      workspace.write('f.yaml', save('tasks:\n  a: { script: s.sh }\n  b:\n    run: |\n      x\n      y\n')),
    );
  };
  const windows = await loadSaved((text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`);
  const { digest, source } = await loadSaved(String);
  expect(windows.digest).toBe(digest);
  expect(isSourceUnchanged(source)).toBe(true);
  workspace.write('s.sh', 'echo c\n');
  expect(isSourceUnchanged(source)).toBe(false);
});

test('init writes a workflow that runs, and overwrites nothing', async ({ workspace }) => {
  await workspace.output('init', 'new');
  await workspace.output('run', 'new/pipeline.yaml');
  expect(workspace.lines('results/all.txt')).toEqual(['Hello', 'Bonjour']);
  const before = statSync(workspace.path('new/pipeline.yaml')).mtimeMs;
  expect((await workspace.headwater('init', 'new')).exitCode).toBe(2);
  expect(statSync(workspace.path('new/pipeline.yaml')).mtimeMs).toBe(before);
});

describe.concurrent('import wfformat', () => {
  const instance = (...tasks: object[]) => JSON.stringify({ name: 'a test', workflow: { specification: { tasks } } });

  test('keeps the ids, the edges from either side and the command', async ({ workspace }) => {
    const command = `echo "$HEADWATER_NODE: it's" >> log # {{ x }}\n`;
    workspace.write(
      'w.json',
      instance({ id: '007', children: ['no'] }, { id: 'no' }, { id: '-', parents: ['no', 'no'] }),
    );
    const graph = graphOf(await workspace.output('import', 'wfformat', 'w.json', '--command', command));
    expect(idsOf(graph).map((id) => [id, ...neededBy(graph, id)])).toEqual([['007'], ['no', '007'], ['-', 'no']]);
    expect(graph.nodes.map((node) => node.task.script)).toEqual([command, command, command]);
  });

  test.for([
    ['{', 'not JSON'],
    ['{}', 'workflow is missing'],
    [instance({ id: 'a', parents: ['b'] }), 'task a names "b", but no task has that id'],
    [instance({ id: 'a' }, { id: 'a' }), 'two tasks have the id a'],
  ] as const)('refuses %s', async ([text, message], { workspace }) => {
    workspace.write('w.json', text);
    const { exitCode, stdout, stderr } = await workspace.headwater('import', 'wfformat', 'w.json');
    expect([exitCode, stdout, stderr]).toEqual([2, '', expect.stringContaining(message)]);
  });
});

test('the JSON Schema accepts the examples as an editor reads them, and refuses mistakes', () => {
  const check = new Ajv({ allowUnionTypes: true }).compile(
    JSON.parse(readFileSync('dist/workflow.schema.json', 'utf8')),
  );
  for (const name of ['wordcount', 'germline', 'forecast', 'driver']) {
    expect(check(load(readFileSync(`examples/${name}/${name}.yaml`, 'utf8'))), JSON.stringify(check.errors)).toBe(true);
  }
  const mistakes = [
    {},
    { tasks: { 'a b': {} } },
    { tasks: { a: { rn: 'x' } } },
    { tasks: { a: { needs: [{ any: [{ x: 1 }] }] } } },
  ];
  expect(mistakes.filter((mistake) => check(mistake))).toEqual([]);
});
