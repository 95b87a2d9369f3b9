import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { resolve } from 'node:path';
import { execa } from 'execa';
import { expect } from 'vitest';
import { previewWorkflow } from '../../cli/workflows/preview.ts';
import * as limits from '../../shared/workflow/limits.ts';
import { headSchema, taskSchema } from '../../shared/workflow/schema.ts';
import { test, type Workspace } from '../support/workspace.ts';

const pageOf = (name: string) => readFileSync(`docs/${name}.md`, 'utf8');

function snippetsOf(page: string): { language: string; text: string }[] {
  return [...pageOf(page).matchAll(/^```(yaml|ts|js)\n(.*?)^```/gms)].map(([, language = '', text = '']) => ({
    language,
    text,
  }));
}

test.for([
  ...snippetsOf('../README'),
  ...snippetsOf('workflows'),
  ...snippetsOf('workflow-reference'),
  ...snippetsOf('triggers').slice(0, 1),
])('snippet %# of the manual is a valid workflow', async ({ language, text }, { workspace }) => {
  const sheet = workspace.write('s.csv', 'sample,lane,fastq_1\nS01,1,a.fq\nS02,1,b.fq\n');
  workspace.write('align.sh', 'true');
  const { graph } = await previewWorkflow(
    workspace.write(`flow.${language}`, text),
    text.includes('sheet') ? { sheet } : {},
  );
  expect(graph.nodes.filter((node) => !node.awaitsTable).length).toBeGreaterThan(1);
});

test.concurrent.for([
  [0, ['40', '40', '20']],
  [1, ['3']],
] as const)('dynamic workflow %i of the manual runs', async ([index, result], { workspace }) => {
  await workspace.output('run', workspace.write('flow.yaml', snippetsOf('dynamic-tasks')[index]?.text), '-j', '1');
  expect(workspace.lines('result.txt')).toEqual(result);
});

test.concurrent("the README's workflow runs", async ({ workspace }) => {
  workspace.write('pipeline.yaml', snippetsOf('../README')[0]?.text);
  workspace.write('a.fq', 'one\ntwo\n');
  workspace.write('samples.csv', 'sample,fastq_1\nS01,a.fq\n');
  await workspace.output('run', 'pipeline.yaml', '--id', 'batch-7', '-p', 'sheet=samples.csv');

  expect(await workspace.output('logs', 'batch-7', 'report')).toBe('2');
});

test.concurrent('the first workflow of the manual runs', async ({ workspace }) => {
  workspace.write('flow.yaml', snippetsOf('workflows')[0]?.text);
  workspace.write('book.txt', 'b\na\nb\n');
  await workspace.run('-p', 'text=book.txt');

  expect(await workspace.output('logs', workspace.id, 'count')).toMatch(/^ *1 a\n *2 b$/);
});

test.concurrent('the driver of the manual runs', async ({ workspace }) => {
  installPackage(workspace);
  workspace.write('driver.mjs', snippetsOf('dynamic-tasks')[2]?.text);
  workspace.workflow('tasks: { plan: { run: node driver.mjs } }');
  await workspace.run('-j', '1');

  expect(workspace.lines('sum.txt')).toEqual(['1+2+3+4+5+6+7+8+9+10']);
});

test.concurrent("the client's program in the manual runs", async ({ workspace }) => {
  installPackage(workspace);
  workspace.workflow(`
    params: { quality: { type: integer } }
    tasks: { align: { env: { QUALITY: "{{ params.quality }}" }, run: echo "$QUALITY" } }
  `);
  const program = workspace.write('program.mjs', snippetsOf('triggers')[1]?.text);
  const { stdout } = await execa(process.execPath, [program], { cwd: workspace.folder, env: { HEADWATER_STACK: '' } });

  expect(stdout).toMatch(/^run.begin.*node.completed align\nrun.end \nalign finished 30\n$/s);
});

function installPackage(workspace: Workspace): void {
  mkdirSync(workspace.path('node_modules'));
  symlinkSync(resolve('.'), workspace.path('node_modules/headwater'));
}

test('the reference names every field and every limit', () => {
  const page = pageOf('workflow-reference');
  const fields = Object.keys({ ...headSchema.shape, ...taskSchema.shape }).filter((field) => field !== '$schema');
  expect(fields.filter((field) => !page.includes(`\`${field}\``))).toEqual([]);
  const spell = (limit: number) =>
    limit % 2 ** 20 === 0
      ? `${limit / 2 ** 20} MiB`
      : limit % 1024 === 0
        ? `${limit / 1024} KiB`
        : limit.toLocaleString('en');
  expect(
    Object.values(limits)
      .map(spell)
      .filter((limit) => !page.includes(limit)),
  ).toEqual([]);
});
