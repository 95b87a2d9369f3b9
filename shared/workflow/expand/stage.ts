import { quote, suggest } from '../closest.ts';
import type { PlannedNeed } from '../graph.ts';
import { type Path, refuse } from '../refuse.ts';
import type { Need, Task } from '../workflow.ts';
import { settleValues } from './check-values.ts';
import { bindLookups, forEachValue, renderForNode } from './lookups.ts';
import { type Catalog, isKnown, type Node, own, type Stage, type Table } from './model.ts';
import { isTooEarlyToJoin, momentUs, needOn, type Resolver, resolverOf } from './needs.ts';
import { groupNamed, isGroup, sharedColumns, wholeOf } from './select.ts';

const NO_NEEDS: readonly PlannedNeed[] = [];
const FEW_NEEDS = 16;
const DONE = { kind: 'done' } as const;

export function createStage(task: Task, position: number, table: Table): Stage {
  const nodes: Node[] = new Array(table.size);
  const stage: Stage = { task, position, table, nodes };
  const isScattered = task.each !== undefined && !table.awaits;
  for (let row = 0; row < table.size; row++) {
    const key = isScattered ? table.keyAt(row) : '';
    const id = isScattered ? `${task.name}[${key}]` : task.name;
    nodes[row] = { id, task, key, needs: NO_NEEDS, stage, row, alone: undefined };
  }
  if (table.awaits) for (const node of nodes) node.awaitsTable = table.awaits;
  return stage;
}

/** Gives a task's nodes their needs and values. All that it needs must have been settled. */
export function settleStage(catalog: Catalog, stage: Stage): void {
  const { name, when, deadline } = stage.task;
  checkLimits(catalog, stage.task);
  forEachValue(stage.task, (template, field, variable) => {
    if (typeof template === 'string') return;
    const path = ['tasks', name, field, ...(variable === undefined ? [] : [variable])];
    bindLookups(catalog, stage, template, path, field === 'lists');
  });
  for (const node of when === undefined ? [] : stage.nodes) {
    if (/^(false)?$/i.test(renderForNode(catalog, node, when ?? '').trim())) node.off = true;
  }
  for (const node of deadline === undefined ? [] : stage.nodes) {
    const time = renderForNode(catalog, node, deadline ?? '');
    if (time && isKnown(time) && !node.off) node.deadlineUs = momentUs(catalog, time, ['tasks', name, 'deadline']);
  }
  assignNeeds(catalog, stage);
  settleValues(catalog, stage);
}

export function resolveNeeds(catalog: Catalog, node: Node, needs: Need[]): PlannedNeed[] {
  return resolveAll(writtenResolvers(catalog, node.stage, needs, ['needs']), node);
}

function assignNeeds(catalog: Catalog, stage: Stage): void {
  const resolvers = writtenResolvers(catalog, stage, stage.task.needs ?? [], ['tasks', stage.task.name, 'needs']);
  for (const { select, targets, optional } of stage.lookedUp?.values() ?? []) {
    if (!optional && !isTooEarlyToJoin(stage, targets)) resolvers.push((node) => needOn(select(node), DONE));
  }
  for (const producer of stage.table.producers) resolvers.push(() => needOn(wholeOf(producer.stage), DONE));
  if (resolvers.length === 0) return;

  let previous = NO_NEEDS;
  for (const node of stage.nodes) {
    const needs = resolveAll(resolvers, node);
    const isSame = needs.length === previous.length && needs.every((need, index) => need === previous[index]);
    node.needs = isSame ? previous : needs;
    previous = node.needs;
  }
}

function writtenResolvers(catalog: Catalog, stage: Stage, needs: Need[], path: Path): Resolver[] {
  const resolvers: Resolver[] = [];
  needs.forEach((need, index) => {
    const place = path.concat(index);
    for (const part of splitGroup(catalog, stage, need, place)) resolvers.push(resolverOf(catalog, stage, part, place));
  });
  return resolvers;
}

/** A group that a scatter joins is needed task by task, so that its members that are not joined stay shared. */
function splitGroup(catalog: Catalog, stage: Stage, need: Need, path: Path): Need[] {
  if (need.kind !== 'task' || !stage.task.each || !isGroup(need.task)) return [need];
  const members = groupNamed(catalog, need.task, stage, path).stages.filter((member) => member !== stage);
  const isJoined = members.some((member) => sharedColumns(stage, member).length > 0);
  return isJoined ? members.map((member) => ({ ...need, task: member.task.name })) : [need];
}

function resolveAll(resolvers: Resolver[], node: Node): PlannedNeed[] {
  const needs = resolvers.map((resolve) => resolve(node));
  if (needs.length === 1 && needs[0]) return needs as PlannedNeed[];
  const distinct =
    needs.length > FEW_NEEDS ? [...new Set(needs)] : needs.filter((need, index) => needs.indexOf(need) === index);
  return distinct.filter((need) => need !== undefined);
}

function checkLimits({ plan }: Catalog, task: Task): void {
  const { limits } = plan.workflow;
  const unknown = task.limits?.find((name) => own(limits, name) === undefined);
  if (unknown === undefined) return;
  refuse(['tasks', task.name, 'limit'], `there is no limit ${quote(unknown)}`, suggest(unknown, Object.keys(limits)));
}
