import { XMLValidator } from 'fast-xml-parser';
import { expect } from 'vitest';
import { layOut } from '../../shared/views/graph/layout.ts';
import type { TaskGraph } from '../../shared/views/graph/tasks.ts';
import { test } from '../support/workspace.ts';

function chainOf(names: string[]): TaskGraph {
  return {
    boxes: names.map((task) => ({ task, total: 1, counts: {}, reused: 0 })),
    edges: names.slice(1).map((to, index) => ({ from: names[index] ?? '', to })),
  };
}

test('a file is drawn by task, whatever its tasks are called', async ({ workspace }) => {
  workspace.workflow(`
    tasks:
      constructor: { run: "true" }
      end: { each: [a, b, c], needs: ["constructor:ready"], run: "true" }
      graph: { needs: [{ task: end, optional: true }, constructor] }
  `);

  expect((await workspace.output('graph', 'flow.yaml', '--format', 'mermaid')).split('\n')).toEqual([
    'flowchart TD',
    '  t0["constructor"]',
    '  t1["end<br>3 nodes"]',
    '  t2["graph"]',
    '  t0 -.->|"ready"| t1',
    '  t1 -.->|"optional"| t2',
    '  t0 --> t2',
  ]);
  expect(await workspace.output('graph', 'flow.yaml')).toContain(
    '"constructor" -> "end" [label="ready", style=dashed];',
  );
  const svg = await workspace.output('graph', 'flow.yaml', '--format', 'svg');
  expect(XMLValidator.validate(svg)).toBe(true);
  expect(svg).toContain('>3 nodes</text>');
  expect(svg).not.toContain('NaN');
});

test('a layout puts each task below what it needs', () => {
  const { boxes, height } = layOut(chainOf(['a', 'b', 'c']));
  const edges = [...boxes.flatMap(({ y, height: own }) => [y, y + own]), height];

  expect(edges).toEqual([...new Set(edges)].sort((one, other) => one - other));
});

test('an edge that goes round the boxes stays inside the picture', () => {
  const graph = chainOf(['model', 'post.grid', 'bulletin']);
  graph.edges.unshift({ from: 'model', to: 'bulletin' });
  const { width, edges } = layOut(graph);
  const xs = edges.flatMap(({ path }) => [...path.matchAll(/(-?\d+),/g)].map(([, x]) => Number(x)));

  expect(Math.min(...xs)).toBeGreaterThanOrEqual(16);
  expect(Math.max(...xs)).toBeLessThanOrEqual(width - 16);
});

test.for([
  ['numbered', (index: number) => `step${index}`, 1],
  ['unlike', (index: number) => `t${index}x`, 30],
] as const)('10,000 %s tasks fold into a few boxes, and none is lost', ([, nameOf, count]) => {
  const { boxes } = layOut(chainOf(Array.from({ length: 10_000 }, (_, index) => nameOf(index))));

  expect(boxes).toHaveLength(count);
  expect(boxes.reduce((sum, { total }) => sum + total, 0)).toBe(10_000);
});
