import type { Backend } from '../../shared/services/backend.ts';
import { loadRun } from '../../shared/services/load.ts';
import { runGraphOf } from '../../shared/views/graph/tasks.ts';
import { renderDot, renderMermaid } from '../../shared/views/graph/text.ts';
import { printJson, printLines } from '../terminal/print.ts';

interface GraphOptions {
  format: 'dot' | 'mermaid' | 'svg';
  param?: string[];
  json?: boolean;
}

export async function showGraph(open: () => Promise<Backend>, subject: string, options: GraphOptions): Promise<void> {
  const graph = runGraphOf(await loadRun(await open(), subject));
  if (options.json) return printJson(graph);
  const render =
    options.format === 'svg' ? (await import('../../shared/views/graph/svg.ts')).renderSvg : TEXTS[options.format];
  await printLines(render(graph, subject));
}

const TEXTS = { dot: renderDot, mermaid: renderMermaid };
