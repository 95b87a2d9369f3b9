import { remember } from '../../collections.ts';
import { type Path, refuse } from '../refuse.ts';
import { lookupsOf } from '../template.ts';
import type { Need, Task, Workflow } from '../workflow.ts';
import { forEachValue } from './lookups.ts';
import { at, type Catalog } from './model.ts';
import { groupsOf, isGroup, refuseUnknownTask } from './select.ts';
import { producersOf } from './tables.ts';

/** A task or group that a task names, and where it does. */
export interface Mention {
  name: string;
  path: Path;
  /** By a key, or as the producer of its table, and so not by the join rule. */
  isDirect?: boolean;
  /** In a lookup outside `lists`. */
  isSingle?: true;
}

interface Vertex {
  name: string;
  /** Of the task, in `tasks`. A group has none. */
  index?: number;
  members?: Vertex[];
  state?: 'open' | 'closed';
}

/** The indexes of `tasks`, each after all that it needs, and otherwise in the author's order. */
export function inNeedOrder(catalog: Catalog, tasks: Task[]): number[] {
  const vertices = verticesOf(catalog, tasks);
  const targetOf = (vertex: Vertex, { name, path }: Mention): Vertex => {
    const target = vertices.get(name);
    // A task is never part of a group that it needs.
    if (target?.members && groupsOf(vertex.name).includes(name)) {
      return { name, members: target.members.filter((member) => member !== vertex) };
    }
    if (target || catalog.stages.has(name) || catalog.groups.has(name)) return target ?? { name, state: 'closed' };
    const others = [...catalog.stages.keys(), ...tasks.map((task) => task.name)].filter((one) => one !== vertex.name);
    return refuseUnknownTask(name, others, path);
  };
  const edgesOf = (vertex: Vertex): Vertex[] =>
    vertex.members ??
    mentionsOf(catalog.plan.workflow, at(tasks, vertex.index ?? 0)).map((mention) => targetOf(vertex, mention));

  const order: number[] = [];
  const stack: { vertex: Vertex; edges: Vertex[]; next: number }[] = [];
  const open = (vertex: Vertex) => {
    vertex.state = 'open';
    stack.push({ vertex, edges: edgesOf(vertex), next: 0 });
  };
  for (const root of vertices.values()) {
    if (!root.state && !root.members) open(root);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const target = top.edges[top.next++];
      if (!target) {
        top.vertex.state = 'closed';
        if (top.vertex.index !== undefined) order.push(top.vertex.index);
        stack.pop();
      } else if (!target.state) open(target);
      else if (target.state === 'open') {
        const trail = stack.map((frame) => frame.vertex);
        refuseCycle(catalog.plan.workflow, tasks, trail.slice(trail.indexOf(target)));
      }
    }
  }
  return order;
}

export function mentionsOf(workflow: Workflow, task: Task): Mention[] {
  const mentions: Mention[] = [];
  const addNeed = (need: Need, path: Path) => {
    if (need.kind === 'task') mentions.push({ name: need.task, path, isDirect: need.key !== undefined });
    if (need.kind === 'any')
      for (const [index, member] of need.needs.entries()) addNeed(member, [...path, 'any', index]);
  };
  task.needs?.forEach((need, index) => {
    addNeed(need, ['tasks', task.name, 'needs', index]);
  });
  forEachValue(task, (template, field, variable) => {
    for (const lookup of lookupsOf(template)) {
      if (lookup.from !== 'tasks') continue;
      const path = ['tasks', task.name, field, ...(variable === undefined ? [] : [variable])];
      mentions.push({ name: lookup.task, path, ...(field !== 'lists' && { isSingle: true }) });
    }
  });
  for (const name of task.each ? producersOf(workflow, task) : []) {
    mentions.push({ name, path: ['tasks', task.name, 'each'], isDirect: true });
  }
  return mentions;
}

function verticesOf(catalog: Catalog, tasks: Task[]): Map<string, Vertex> {
  const vertices = new Map<string, Vertex>();
  for (const [index, { name }] of tasks.entries()) {
    if (vertices.has(name) || catalog.stages.has(name)) {
      refuse(['tasks', name], `there is already a task called ${name}`, 'Give this one another name.');
    }
    const vertex = { name, index };
    vertices.set(name, vertex);
    for (const group of groupsOf(name)) {
      remember(vertices, group, () => ({ name: group, members: [] })).members?.push(vertex);
    }
  }
  return vertices;
}

const MAX_STEPS_SHOWN = 30;

function refuseCycle(workflow: Workflow, tasks: Task[], cycle: Vertex[]): never {
  const start = cycle.findIndex((vertex) => !isGroup(vertex.name));
  const names = [...cycle.slice(start), ...cycle.slice(0, start + 1)].map((vertex) => vertex.name);
  const first = at(tasks, at(cycle, start).index ?? 0);
  const mention = mentionsOf(workflow, first).find(({ name }) => name === names[1]);
  const hidden = names.length - MAX_STEPS_SHOWN;
  if (hidden > 1) names.splice(MAX_STEPS_SHOWN / 2, hidden, `(${hidden} more)`);
  return refuse(
    mention?.path ?? ['tasks', first.name],
    `the tasks form a cycle, each needing the next: ${names.join(' -> ')}`,
    'Remove one of these needs. A lookup of an output is a need too.',
  );
}
