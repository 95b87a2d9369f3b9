import { remember } from '../../collections.ts';
import { type Path, refuse } from '../refuse.ts';
import { describeLookup, lookupsOf, render } from '../template.ts';
import type { Lookup, Need, Task, Template } from '../workflow.ts';
import { findColumn } from './columns.ts';
import { at, type Catalog, describeNode, type LookedUp, type Node, type Stage, UNKNOWN } from './model.ts';
import { lookUpInRun } from './run-values.ts';
import { groupNamed, groupSelectorOf, groupsOf, isGroup, outputsOf, selectorOf, stageNamed } from './select.ts';

export type TaskLookup = Lookup & { from: 'tasks' };

/** Visits each value of a task outside its needs, with its field and, in a field of variables, its name. */
export function forEachValue(task: Task, visit: (template: Template, field: string, name?: string) => void): void {
  if (task.when !== undefined) visit(task.when, 'when');
  if (task.cwd !== undefined) visit(task.cwd, 'cwd');
  if (task.deadline !== undefined) visit(task.deadline, 'deadline');
  for (const name in task.env) visit(task.env[name] ?? '', 'env', name);
  for (const name in task.inputs) visit(task.inputs[name]?.path ?? '', 'inputs', name);
  for (const name in task.outputs) visit(task.outputs[name] ?? '', 'outputs', name);
  for (const name in task.lists) visit(task.lists[name] ?? '', 'lists', name);
}

/** Finds what each lookup of a value means for this task, so that filling it in cannot fail. */
export function bindLookups(catalog: Catalog, stage: Stage, template: Template, path: Path, isList = false): void {
  for (const lookup of lookupsOf(template)) {
    if (lookup.from === 'tasks') bindTask(catalog, stage, lookup, path, isList);
    else if (lookup.from !== 'row' && lookup.from !== 'key') lookUpInRun(catalog.plan, lookup, path);
    else if (!stage.task.each) {
      refuse(path, `task ${stage.task.name} has no rows for ${describeLookup(lookup)}`, 'Give it an `each`.');
    } else if (lookup.from === 'row' && !stage.table.awaits) {
      stage.columns ??= new Map();
      const where = `the table of ${stage.task.name}${describeSheet(stage)}`;
      remember(stage.columns, lookup.column, () => findColumn(stage.table, lookup.column, where, path));
    }
  }
}

/** A bound value for one node. Another task's output is given as from the workdir. */
export function renderForNode(catalog: Catalog, node: Node, template: Template): string {
  return typeof template === 'string' ? template : render(template, (lookup) => lookUp(catalog, node, lookup));
}

export function lookUp(catalog: Catalog, node: Node, lookup: Lookup): string {
  switch (lookup.from) {
    case 'key':
      return node.awaitsTable ? UNKNOWN : node.key;
    case 'row':
      return node.stage.columns?.get(lookup.column)?.at(node.row) ?? UNKNOWN;
    case 'tasks':
      return node.awaitsTable ? UNKNOWN : outputOf(sourceOf(node, lookup), lookup.output);
    default:
      return lookUpInRun(catalog.plan, lookup, undefined);
  }
}

export function outputOf({ stage, row }: Node, name: string): string {
  return at(outputsOf(stage, name, undefined), row);
}

/** The one node that a lookup outside `lists` selects. */
export function sourceOf(node: Node, lookup: TaskLookup): Node {
  return at(lookedUp(node.stage, lookup, false).select(node).nodes, 0);
}

export function lookedUp(stage: Stage, lookup: TaskLookup, isList: boolean): LookedUp {
  const bound = stage.lookedUp?.get(nameOf(lookup, isList));
  if (!bound) throw new Error(`${describeLookup(lookup)} was never bound in ${stage.task.name}`);
  return bound;
}

const nameOf = ({ task }: TaskLookup, isList: boolean) => (isList ? `${task} list` : task);

function bindTask(catalog: Catalog, stage: Stage, lookup: TaskLookup, path: Path, isList: boolean): void {
  const group = isGroup(lookup.task) ? groupNamed(catalog, lookup.task, stage, path) : undefined;
  const targets = group?.stages ?? [stageNamed(catalog, lookup.task, path)];
  for (const target of targets) outputsOf(target, lookup.output, path);

  stage.lookedUp ??= new Map();
  remember(stage.lookedUp, nameOf(lookup, isList), () => {
    const select = group
      ? groupSelectorOf(stage, lookup.task, group, path)
      : selectorOf(stage, at(targets, 0), path, !isList);
    const crowded =
      isList || stage.table.awaits ? undefined : stage.nodes.find((node) => select(node).nodes.length > 1);
    if (crowded) {
      refuse(
        path,
        `${describeLookup(lookup)} selects ${select(crowded).nodes.length} nodes for ${describeNode(crowded)}, and a value holds one`,
        `Move it to \`lists\` to get them all, or run this task over a table that has every key column of ${lookup.task}.`,
      );
    }
    return { select, targets, optional: stage.task.needs?.some((need) => waives(need, lookup.task)) ?? false };
  });
}

/** An optional need on a task takes the place of the one that a lookup implies. */
function waives(need: Need, task: string): boolean {
  if (need.kind !== 'task' || need.until.kind !== 'ended' || need.key !== undefined) return false;
  return need.task === task || groupsOf(task).includes(need.task);
}

function describeSheet({ table }: Stage): string {
  const place = table.placeOf(0);
  return place ? ` (${place.replace(/:\d+$/, '')})` : '';
}
