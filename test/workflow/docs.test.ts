import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { previewWorkflow } from '../../cli/workflows/preview.ts';
import * as limits from '../../shared/workflow/limits.ts';
import { headSchema, taskSchema } from '../../shared/workflow/schema.ts';
import { test } from '../support/workspace.ts';

const pageOf = (name: string) => readFileSync(`docs/${name}.md`, 'utf8');

function snippetsOf(page: string): { language: string; text: string }[] {
  return [...pageOf(page).matchAll(/^```(yaml|ts)\n(.*?)^```/gms)].map(([, language = '', text = '']) => ({
    language,
    text,
  }));
}

test.for([...snippetsOf('../README'), ...snippetsOf('workflows'), ...snippetsOf('workflow-reference')])(
  'snippet %# of the manual is a valid workflow',
  async ({ language, text }, { workspace }) => {
    const sheet = workspace.write('s.csv', 'sample,lane,fastq_1\nS01,1,a.fq\n');
    const { graph } = await previewWorkflow(
      workspace.write(`flow.${language}`, text),
      text.includes('sheet') ? { sheet } : {},
    );
    expect(graph.nodes.filter((node) => !node.awaitsTable).length).toBeGreaterThan(1);
  },
);

test.concurrent.for([
  [0, ['40', '40', '20']],
  [1, ['3']],
] as const)('dynamic workflow %i of the manual runs', async ([index, result], { workspace }) => {
  await workspace.output('run', workspace.write('flow.yaml', snippetsOf('dynamic-tasks')[index]?.text), '-j', '1');
  expect(workspace.lines('result.txt')).toEqual(result);
});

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
