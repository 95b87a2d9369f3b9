import { type ShownStatus, STATUS_ORDER } from '../tally.ts';
import { type Box, captionOf, type TaskGraph } from './tasks.ts';

export function renderDot({ boxes, edges }: TaskGraph, name: string): string[] {
  return [
    `digraph ${quoteDot(name)} {`,
    '  node [shape=box, style="rounded,filled", fillcolor=white];',
    ...boxes.map(
      (box) => `  ${quoteDot(box.task)} [label=${quoteDot(linesOf(box).join('\n'))}, fillcolor="${fillOf(box)}"];`,
    ),
    ...edges.map(({ from, to, label }) => {
      return `  ${quoteDot(from)} -> ${quoteDot(to)}${label ? ` [label=${quoteDot(label)}, style=dashed]` : ''};`;
    }),
    '}',
  ];
}

/** Boxes go by number, since a task may be called `end` or `graph`. */
export function renderMermaid({ boxes, edges }: TaskGraph): string[] {
  const ids = new Map(boxes.map(({ task }, index) => [task, `t${index}`]));
  return [
    'flowchart TD',
    ...boxes.map((box) => `  ${ids.get(box.task)}["${linesOf(box).map(escapeMermaid).join('<br>')}"]`),
    ...edges.map(({ from, to, label }) => {
      return `  ${ids.get(from)} ${label ? `-.->|"${escapeMermaid(label)}"|` : '-->'} ${ids.get(to)}`;
    }),
  ];
}

const FILLS: Partial<Record<ShownStatus, string>> = {
  failed: '#fde0dd',
  stopping: '#fdebc8',
  stopped: '#fdebc8',
  skipped: '#fdebc8',
  running: '#d9eafd',
  done: '#dcf3df',
  off: '#eeeeee',
};

/** By the status that most needs attention. The caption says the same in words. */
export function fillOf({ counts }: Box): string {
  const status = STATUS_ORDER.find((candidate) => counts[candidate]);
  return (status && FILLS[status]) ?? '#ffffff';
}

function linesOf(box: Box): string[] {
  return [box.task, captionOf(box)].filter(Boolean);
}

function quoteDot(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}

function escapeMermaid(text: string): string {
  return text.replace(/["#&<>`*|\\\p{Cc}]/gu, (mark) => `#${mark.charCodeAt(0)};`);
}
