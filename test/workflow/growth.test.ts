import { expect, test } from 'vitest';
import { compileAddition } from '../../shared/workflow/addition.ts';
import { parseNeed } from '../../shared/workflow/need.ts';
import type { Task } from '../../shared/workflow/workflow.ts';
import { graphOf, nodeOf, refusalOf, workflowOf } from './support.ts';

const BASE = `
  params: { tag: { default: v1 } }
  tables: { chr: [1, 2] }
  tasks: { call: { each: chr, run: work, outputs: { O: "{{ key }}.vcf" } } }`;

const tasksOf = (yaml: string) => compileAddition(`defaults: { run: work }\ntasks: ${yaml}`, String);
const link = (name: string, previous: string): Task => ({ name, needs: [parseNeed(previous)] });

test("added tasks use the workflow's tables, parameters and outputs", () => {
  const graph = graphOf(BASE);
  const { nodes } = graph.add(
    tasksOf('{ more: { each: chr, env: { E: "{{ params.tag }} {{ tasks.call.outputs.O }}" } } }'),
  );
  expect(nodes.map((node) => graph.valuesOf(node, () => true).env?.E)).toEqual(['v1 1.vcf', 'v1 2.vcf']);
  expect(graph.nodes).toHaveLength(2);
});

test('an addition that is refused or undone leaves no name, output or group member behind', () => {
  const graph = graphOf(BASE);
  const good = tasksOf('{ g.a: { outputs: { O: a } } }');
  const bad = tasksOf('{ g.b: { outputs: { P: b, O: 1.vcf } } }');
  expect(refusalOf(() => graph.add([...good, ...bad]))).toContain('call[1] and g.b both have');
  graph.add(good).undo();
  expect(refusalOf(() => graph.add([link('z', 'g.*')]))).toContain('no other task is in the group');
  expect(graph.add([...good, ...tasksOf('{ g.c: { outputs: { O: b } } }')]).nodes).toHaveLength(2);
  expect(refusalOf(() => graph.add(good))).toContain('already a task called g.a');
});

test('a wait follows the join rule, and sees a group as it is now', () => {
  const graph = graphOf(BASE);
  const wait = (need: string) => graph.resolve(nodeOf(graph, 'call[2]'), [parseNeed(need)]);
  graph.add(tasksOf('{ more: { each: chr }, g.a: {} }'));
  expect(wait('more')).toMatchObject([{ label: 'more[2]' }]);
  expect(wait('g.*')).toMatchObject([{ nodes: { length: 1 } }]);
  graph.add(tasksOf('{ g.b: {} }'));
  expect(wait('g.*')).toMatchObject([{ nodes: { length: 2 } }]);
  expect(refusalOf(() => wait('mor'))).toContain('Change it to "more"');
});

test('an addition may hold only tasks and their defaults', () => {
  expect(refusalOf(() => compileAddition('tasks: { a: {} }\nlimits: { x: 1 }', String, 'more.yaml'))).toContain(
    'more.yaml:2:1: there is no field "limits"',
  );
});

test('3,000 nodes that all feed 3,000 others share one need and one list', () => {
  const graph = graphOf(`
    defaults: { run: work, each: { range: [1, 3000] } }
    tasks: { a: { outputs: { O: "{{ key }}" } }, b: { needs: a, lists: { L: "{{ tasks.a.outputs.O }}" } } }`);
  const fed = graph.nodes.slice(3000);
  expect(new Set(fed.flatMap((node) => node.needs)).size).toBe(1);
  expect(new Set(fed.map((node) => graph.valuesOf(node, () => true).lists?.L)).size).toBe(1);
});

test('a chain 100,000 deep is ordered, and refused in few words if it closes', () => {
  const size = 100_000;
  const chain = Array.from({ length: size }, (_, index) => link(`t${index}`, `t${index + 1}`));
  const graphEndingIn = (last: Task) => graphOf(BASE, { workflow: { ...workflowOf(BASE), tasks: [...chain, last] } });
  expect(graphEndingIn({ name: `t${size}` }).nodes[0]?.id).toBe(`t${size}`);
  expect(refusalOf(() => graphEndingIn(link(`t${size}`, 't0')))).toMatch(/cycle.{0,300}\(99972 more\).{0,200} t0\./);
});

test('10,000 tasks can be added one at a time', () => {
  const graph = graphOf(BASE);
  let last = 'call';
  for (let index = 0; index < 10_000; index++) last = graph.add([link(`g.t${index}`, last)]).nodes[0]?.id ?? '';
  expect(last).toBe('g.t9999');
});

test('a scatter of a million rows is allowed', () => {
  expect(graphOf('tasks: { a: { each: { range: [1, 1000000] } }, b: { needs: a } }').nodes.length).toBe(1_000_001);
});
