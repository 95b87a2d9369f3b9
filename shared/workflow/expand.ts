import { remember } from '../collections.ts';
import { releaseOutputs } from './expand/check-values.ts';
import { checkSize } from './expand/inline.ts';
import { joinsOf } from './expand/joins.ts';
import { at, type Catalog, type Group, type Node, type Stage } from './expand/model.ts';
import { inNeedOrder } from './expand/order.ts';
import { under } from './expand/paths.ts';
import { renderForRun } from './expand/run-values.ts';
import { groupsOf } from './expand/select.ts';
import { createStage, resolveNeeds, settleStage } from './expand/stage.ts';
import { namedTable, producersOf, tableOfTask } from './expand/tables.ts';
import { valuesOf } from './expand/values.ts';
import type { Graph, Plan } from './graph.ts';
import type { Task } from './workflow.ts';

/** Turns a plan into its nodes. Whatever is wrong with them is refused here, and never found later. */
export function expand(plan: Plan): Graph {
  const catalog: Catalog = {
    plan,
    workdir: workdirOf(plan),
    stages: new Map(),
    groups: new Map(),
    tables: new Map(),
    sources: [],
    writers: new Map(),
    outsideNeeds: new Map(),
    nodeCount: 0,
  };
  const { nodes } = grow(catalog, plan.workflow.tasks);
  // A table that no task runs over may yet serve one that is added.
  for (const name of Object.keys(plan.workflow.tables)) namedTable(catalog, name, ['tables', name]);

  return {
    workdir: catalog.workdir,
    nodes,
    sources: catalog.sources,
    joins: () => joinsOf(catalog),
    keyCellsOf: (node) => keyCellsOf(node as Node),
    valuesOf: (node, isDone) => valuesOf(catalog, node as Node, isDone),
    add: (tasks) => grow(catalog, tasks),
    resolve: (node, needs) => resolveNeeds(catalog, node as Node, needs),
  };
}

function keyCellsOf({ stage, row }: Node): { column: string; value: string }[] {
  return stage.table.keyColumns.map((column) => ({ column: column.name.toLowerCase(), value: column.at(row) }));
}

function workdirOf(plan: Plan): string {
  const written = renderForRun(plan, plan.workflow.workdir ?? '', ['workdir']);
  return written ? under(plan.base, written).replace(/(?<=[^/])\/+$/, '') : (plan.base ?? plan.runId);
}

function grow(catalog: Catalog, tasks: Task[]): { nodes: Node[]; undo(): void } {
  const order = inNeedOrder(catalog, tasks);
  checkKnownSize(catalog, tasks);
  const firstPosition = catalog.stages.size;
  const stages: Stage[] = [];
  const nodes: Node[] = [];
  const undo = () => {
    for (const stage of stages.splice(0).reverse()) remove(catalog, stage);
  };
  try {
    for (const index of order) {
      const task = at(tasks, index);
      const table = tableOfTask(catalog, task);
      if (task.each) checkSize(catalog.nodeCount + table.size, ['tasks', task.name, 'each']);
      const stage = createStage(task, firstPosition + index, table);
      stages.push(stage);
      settleStage(catalog, stage);
      enter(catalog, stage);
      for (const node of stage.nodes) nodes.push(node);
    }
  } catch (error) {
    undo();
    throw error;
  }
  return { nodes, undo };
}

/** Counts before building, so that too large a run is refused at once. A produced table is counted when it is reached. */
function checkKnownSize(catalog: Catalog, tasks: Task[]): void {
  let count = catalog.nodeCount;
  for (const task of tasks) {
    count += task.each && producersOf(catalog.plan.workflow, task).length === 0 ? tableOfTask(catalog, task).size : 1;
    checkSize(count, ['tasks', task.name, 'each']);
  }
}

function enter(catalog: Catalog, stage: Stage): void {
  catalog.stages.set(stage.task.name, stage);
  catalog.nodeCount += stage.nodes.length;
  for (const pattern of groupsOf(stage.task.name)) {
    const group = remember(catalog.groups, pattern, (): Group => ({ stages: [] }));
    group.stages.push(stage);
    group.whole = undefined;
  }
}

function remove(catalog: Catalog, stage: Stage): void {
  releaseOutputs(catalog, stage);
  if (!catalog.stages.delete(stage.task.name)) return;
  catalog.nodeCount -= stage.nodes.length;
  for (const pattern of groupsOf(stage.task.name)) {
    const group = catalog.groups.get(pattern);
    if (!group) continue;
    group.stages.splice(group.stages.lastIndexOf(stage), 1);
    group.whole = undefined;
    if (group.stages.length === 0) catalog.groups.delete(pattern);
  }
}
