import { type Layout, layOut } from './layout.ts';
import { captionOf, type TaskGraph } from './tasks.ts';
import { fillOf } from './text.ts';

const MAX_DOWNWARD_WIDTH = 2400;
const INK = '#1f2933';
const LINE = '#7b8794';

/** A picture that needs no other program, font or file. */
export function renderSvg(graph: TaskGraph, name: string): string[] {
  const downward = layOut(graph);
  // Names are wide and low, so many side by side take less room in a column.
  const { width, height, boxes, edges } =
    downward.width > MAX_DOWNWARD_WIDTH ? layOut(graph, { direction: 'LR' }) : downward;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img" font-family="monospace" font-size="13" text-anchor="middle" fill="${INK}">`,
    `<title>${escapeXml(name)}</title>`,
    `<marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7" orient="auto"><path d="M0,0L8,4L0,8z" fill="${LINE}"/></marker>`,
    '<rect width="100%" height="100%" fill="white"/>',
    ...edges.map(drawEdge),
    ...boxes.map(drawBox),
    '</svg>',
  ];
}

function drawEdge({ path, label = '', labelAt }: Layout['edges'][number]): string {
  const line = `<path d="${path}" fill="none" stroke="${LINE}" marker-end="url(#arrow)"${labelAt ? ' stroke-dasharray="5 4"' : ''}/>`;
  if (!labelAt) return line;
  return `${line}<text x="${labelAt.x}" y="${labelAt.y + 4}" font-size="11" stroke="white" stroke-width="5" paint-order="stroke">${escapeXml(label)}</text>`;
}

function drawBox(box: Layout['boxes'][number]): string {
  const { x, y, width, height } = box;
  const caption = captionOf(box);
  return [
    `<rect x="${x}" y="${y}" width="${width}" height="${height}" rx="6" fill="${fillOf(box)}" stroke="${LINE}"/>`,
    `<text x="${x + width / 2}" y="${y + 20}" font-weight="bold">${escapeXml(box.task)}</text>`,
    caption && `<text x="${x + width / 2}" y="${y + 38}" font-size="12">${escapeXml(caption)}</text>`,
  ].join('');
}

/** XML has no way to write most control characters. */
function escapeXml(text: string): string {
  return text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`).replace(/\p{Cc}/gu, '\ufffd');
}
