import type { PlannedNode, Values } from '../graph.ts';
import { leadingLookup, lookupsOf, render } from '../template.ts';
import type { Task, Template } from '../workflow.ts';
import { lookedUp, lookUp, outputOf, renderForNode, sourceOf } from './lookups.ts';
import { type Catalog, type Node, own } from './model.ts';
import { seenFrom, under } from './paths.ts';

type IsDone = (node: PlannedNode) => boolean;

export function valuesOf(catalog: Catalog, node: Node, isDone: IsDone): Values {
  const { env, inputs, outputs, lists } = node.task;
  const values: Values = {};
  if (node.awaitsTable) return values;
  const cwd = cwdOf(catalog, node);
  if (cwd !== undefined) values.cwd = cwd;
  if (env) values.env = mapValues(env, (template) => envValue(catalog, node, template));
  if (inputs) values.inputs = mapValues(inputs, (input) => inputValue(catalog, node, input, isDone));
  if (outputs) values.outputs = mapValues(outputs, (_, name) => outputOf(node, name));
  if (lists) values.lists = mapValues(lists, (template, name) => listValue(catalog, node, template, name, isDone));
  return values;
}

export function cwdOf(catalog: Catalog, node: Node): string | undefined {
  return node.task.cwd === undefined ? undefined : renderForNode(catalog, node, node.task.cwd) || undefined;
}

/** A path that the task writes, as from the workdir. */
export function outputPath(catalog: Catalog, node: Node, template: Template): string {
  const path = renderForNode(catalog, node, template);
  return node.task.cwd === undefined || startsFromWorkdir(catalog, template) ? path : under(cwdOf(catalog, node), path);
}

/** A path that the task reads, as from the workdir. One that starts with a sheet's cell is relative to that sheet. */
export function placedPath(catalog: Catalog, node: Node, template: Template): string {
  const lead = leadingLookup(template);
  const column = lead?.from === 'row' ? node.stage.columns?.get(lead.column) : undefined;
  if (column?.folder === undefined) return outputPath(catalog, node, template);
  return column.at(node.row) === '' ? '' : under(column.folder, renderForNode(catalog, node, template));
}

export function inputValue(catalog: Catalog, node: Node, input: NonNullable<Task['inputs']>[string], isDone: IsDone) {
  const lead = leadingLookup(input.path);
  if (input.optional && lead?.from === 'tasks') {
    const source = sourceOf(node, lead);
    if (source.off || (lookedUp(node.stage, lead, false).optional && !isDone(source))) return '';
  }
  return placedPath(catalog, node, input.path);
}

/** The site knows that inputs and outputs are paths, but passes on `env` and lists as they are. */
export function envValue(catalog: Catalog, node: Node, template: Template): string {
  const cwd = cwdOf(catalog, node);
  return render(template, (lookup) => {
    const value = lookUp(catalog, node, lookup);
    return cwd !== undefined && startsFromWorkdir(catalog, [lookup]) ? seenFrom(cwd, value, catalog.workdir) : value;
  });
}

function listValue(catalog: Catalog, node: Node, template: Template, name: string, isDone: IsDone): readonly string[] {
  const source = lookupsOf(template).find((lookup) => lookup.from === 'tasks');
  if (!source) return [envValue(catalog, node, template)];
  const { select, optional } = lookedUp(node.stage, source, true);
  const selection = select(node);
  const cwd = cwdOf(catalog, node);
  const fill = (outputFor: (output: string) => string) =>
    render(template, (lookup) => (lookup.from === 'tasks' ? outputFor(lookup.output) : lookUp(catalog, node, lookup)));

  const missing = optional ? selection.nodes.flatMap((member, index) => (isDone(member) ? [] : index)) : [];
  const recipe = `${fill((output) => `\0${output}\0`)}\0${cwd}\0${missing}`;
  selection.lists ??= new Map();
  const made = selection.lists.get(name);
  if (made?.recipe === recipe) return made.members;

  const members = selection.nodes
    .filter((member) => !member.off && (!optional || isDone(member)))
    .map((member) => fill((output) => seenFrom(cwd, outputOf(member, output), catalog.workdir)));
  selection.lists.set(name, { recipe, members });
  return members;
}

/** Other tasks' outputs and path parameters are placed already, so a task's `cwd` does not move them. */
export function startsFromWorkdir({ plan }: Catalog, template: Template): boolean {
  const lead = leadingLookup(template);
  return lead?.from === 'tasks' || (lead?.from === 'params' && own(plan.workflow.params, lead.name)?.type === 'path');
}

function mapValues<From, To>(record: Record<string, From>, map: (value: From, name: string) => To): Record<string, To> {
  const mapped: Record<string, To> = {};
  for (const name in record) mapped[name] = map(record[name] as From, name);
  return mapped;
}
