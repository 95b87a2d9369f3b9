import { parse } from 'node:path';
import * as z from 'zod/mini';
import { Refusal } from '../../shared/refusal.ts';
import { quote, suggest } from '../../shared/workflow/closest.ts';
import { NAME, nameFrom } from '../../shared/workflow/compile/scalars.ts';
import { MAX_SHEET_BYTES } from '../../shared/workflow/limits.ts';
import { readText } from '../../shared/workflow/read-file.ts';
import { inBlocks, print } from '../terminal/print.ts';

const ids = z.nullish(z.array(z.string()));
const tasks = z.array(
  z.object({ id: z.optional(z.string()), name: z.optional(z.string()), parents: ids, children: ids }),
);
const instanceSchema = z.object({
  name: z.optional(z.string()),
  workflow: z.object({ specification: z.optional(z.object({ tasks })), tasks: z.optional(tasks) }),
});

/** Prints a workflow with the instance's DAG, in which every task runs `command`. */
export async function importWfFormat(file: string, command: string): Promise<void> {
  const refuse = (cause: string, remedy: string): never => {
    throw new Refusal({ place: file, cause, remedy });
  };
  const { name, workflow } = readInstance(file, refuse);
  // Before version 1.5, edges went by name.
  const listed = workflow.specification?.tasks ?? workflow.tasks?.map((task) => ({ ...task, id: task.name })) ?? [];
  if (listed.length === 0) refuse('it has no tasks', 'WfFormat lists them in workflow.specification.tasks.');

  const needs = new Map<string, Set<string>>();
  for (const { id = '' } of listed) {
    if (!NAME.test(id)) refuse(`the id ${quote(id)} cannot name a task`, 'Use up to 200 letters, digits, _, - and .');
    if (needs.has(id)) refuse(`two tasks have the id ${id}`, 'Give each its own.');
    needs.set(id, new Set());
  }
  const needsOf = (id: string, by: string) =>
    needs.get(id) ?? refuse(`task ${by} names ${quote(id)}, but no task has that id`, suggest(id, needs.keys()));
  for (const { id = '', parents, children } of listed) {
    for (const parent of parents ?? []) if (needsOf(parent, id)) needsOf(id, id).add(parent);
    for (const child of children ?? []) needsOf(child, id).add(id);
  }

  const head = `name: ${asYaml(nameFrom(name || parse(file).name))}\ndefaults:\n  run: ${JSON.stringify(command)}\ntasks:\n`;
  const lineOf = ([id, parents]: [string, Set<string>]) =>
    `  ${asYaml(id)}: {${parents.size > 0 ? ` needs: [${[...parents].map(asYaml).join(', ')}] ` : ''}}\n`;
  await print([head, ...inBlocks(needs, lineOf)]);
}

function readInstance(file: string, refuse: (cause: string, remedy: string) => never): z.infer<typeof instanceSchema> {
  const text = readText(file, MAX_SHEET_BYTES);
  const remedy = 'Give an instance in WfFormat, as WfCommons publishes them.';
  try {
    return instanceSchema.parse(JSON.parse(text.trim()));
  } catch (error) {
    if (!(error instanceof z.core.$ZodError))
      return refuse(`this is not JSON: ${quote((error as Error).message)}`, remedy);
    return refuse(`${error.issues[0]?.path.join('.') || 'workflow'} is missing or of the wrong kind`, remedy);
  }
}

function asYaml(name: string): string {
  return /^[a-z]/i.test(name) ? name : `"${name}"`;
}
