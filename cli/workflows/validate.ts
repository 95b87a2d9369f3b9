import { plural } from '../../shared/views/words.ts';
import type { Graph, Join } from '../../shared/workflow/graph.ts';
import type { Task } from '../../shared/workflow/workflow.ts';
import { printJson, printLines } from '../terminal/print.ts';
import { alignColumns } from '../terminal/table.ts';
import { previewWorkflow } from './preview.ts';

export async function validate(file: string, flags: { param?: Record<string, string>; json?: true }): Promise<void> {
  const { loaded, graph, unset } = await previewWorkflow(file, flags.param);
  const { name, tasks } = loaded.workflow;
  const joins = graph.joins();
  const nodes = graph.nodes.filter((node) => !node.awaitsTable).length;
  const notes = [
    ...unset.map((param) => `Not checked: what rests on ${param}. Give it with -p ${param}=VALUE.`),
    ...unreadSheets(graph),
    ...tasks.flatMap(lookupInCommand),
  ];
  if (flags.json) return printJson({ name, digest: loaded.digest, tasks: tasks.length, nodes, joins, notes });

  const count = `${nodes < graph.nodes.length ? 'at least ' : ''}${plural(nodes, 'node')}`;
  await printLines([
    `${name} is valid: ${plural(tasks.length, 'task')}, ${count}.`,
    `Digest: ${loaded.digest}`,
    ...(joins.length > 0 ? ['', 'Joins:'] : []),
    ...alignColumns(joins.map((join) => ['', `${join.task} <- ${join.on}`, describeJoin(join)])),
    ...(notes.length > 0 ? ['', ...notes] : []),
  ]);
}

function describeJoin({ columns }: Join): string {
  if (!columns) return 'not known until the sheet is read';
  return columns.length > 0 ? `by ${columns.join(', ')}` : 'all nodes: no key column is shared';
}

function unreadSheets({ nodes, sources }: Graph): string[] {
  const awaited = new Set(nodes.map((node) => node.awaitsTable));
  return sources
    .filter(({ table }) => awaited.has(table))
    .map(({ table, path, producer }) =>
      producer
        ? `Not checked: table ${table}, which ${producer.id} writes during the run.`
        : `Not checked: table ${table}, since there is no ${path} here.`,
    );
}

function lookupInCommand({ name, script = '' }: Task): string[] {
  const lookup = /\{\{\s*(key|(params|row|tasks|run)\.[\w.*-]+)\s*\}\}/.exec(script)?.[0];
  return lookup
    ? [`Warning: the command of ${name} holds ${lookup}, but is never rewritten. Pass the value in env.`]
    : [];
}
