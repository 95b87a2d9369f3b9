import { Graph, layout } from '@dagrejs/dagre';
import { type Box, captionOf, type Edge, foldGraph, type TaskGraph } from './tasks.ts';

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

/** In pixels. A box's `x` and `y` are its top left corner. */
export interface Layout extends Size {
  boxes: (Box & Point & Size)[];
  /** `path` is the `d` of an SVG path. `labelAt` is the middle of the label. */
  edges: (Edge & { path: string; labelAt?: Point })[];
}

export interface LayoutOptions {
  direction?: 'LR' | 'TB';
  /** A live page should give sizes that do not change with the counts. */
  sizeOf?(box: Box): Size;
}

/** The width of a character of 13 px monospaced type. */
const CHARACTER_WIDTH = 7.9;
const MARGIN = 16;

/** A graph too large to draw is folded first. */
export function layOut(whole: TaskGraph, { direction = 'TB', sizeOf = sizeOfText }: LayoutOptions = {}): Layout {
  const { boxes, edges } = foldGraph(whole);
  // dagre keeps names as the keys of plain objects, so it gets numbers.
  const ids = new Map(boxes.map(({ task }, index) => [task, `n${index}`]));
  const idOf = (task: string) => ids.get(task) ?? '';
  const graph = new Graph().setGraph({ rankdir: direction, nodesep: 24, ranksep: 44 });
  for (const box of boxes) graph.setNode(idOf(box.task), { ...sizeOf(box) });
  for (const { from, to, label } of edges) {
    graph.setEdge(
      idOf(from),
      idOf(to),
      label ? { width: label.length * CHARACTER_WIDTH, height: 14, labelpos: 'c' } : {},
    );
  }
  if (boxes.length > 0) layout(graph);

  const placed = boxes.map((box) => {
    const { x, y, width, height } = graph.node(idOf(box.task));
    return { ...box, x: x - width / 2, y: y - height / 2, width, height };
  });
  const routes = edges.map((edge) => ({ edge, route: graph.edge(idOf(edge.from), idOf(edge.to)) }));
  // dagre's own bounds leave out the edges, which may swing wide of every box.
  const { shift, ...size } = frameOf([
    { x: 0, y: 0 },
    { x: graph.graph().width ?? 0, y: graph.graph().height ?? 0 },
    ...routes.flatMap(({ route }) => route.points),
  ]);
  return {
    ...size,
    boxes: placed.map((box) => ({ ...box, ...shift(box) })),
    edges: routes.map(({ edge, route }) => ({
      ...edge,
      path: curveThrough(route.points.map(shift)),
      labelAt: edge.label ? shift(route) : undefined,
    })),
  };
}

/** The size that holds these points with a margin, and the move that puts them inside it. */
function frameOf(points: Point[]): Size & { shift(point: Point): Point } {
  const xs = points.map(({ x }) => x);
  const ys = points.map(({ y }) => y);
  const left = Math.min(...xs) - MARGIN;
  const top = Math.min(...ys) - MARGIN;
  return {
    width: Math.ceil(Math.max(...xs) + MARGIN - left),
    height: Math.ceil(Math.max(...ys) + MARGIN - top),
    shift: ({ x, y }) => ({ x: Math.round(x - left), y: Math.round(y - top) }),
  };
}

function sizeOfText(box: Box): Size {
  const caption = captionOf(box);
  return {
    width: Math.ceil(Math.max(box.task.length, caption.length) * CHARACTER_WIDTH) + 24,
    height: caption ? 48 : 32,
  };
}

/** Rounds each corner, from the middle of one leg to the middle of the next. */
function curveThrough(points: Point[]): string {
  const at = ({ x, y }: Point) => `${Math.round(x)},${Math.round(y)}`;
  return points
    .map((point, index) => {
      const next = points[index + 1];
      if (!next) return `L${at(point)}`;
      const middle = at({ x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 });
      return index === 0 ? `M${at(point)}L${middle}` : `Q${at(point)} ${middle}`;
    })
    .join('');
}
