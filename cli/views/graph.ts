import { statSync } from 'node:fs';
import { Refusal } from '../../shared/refusal.ts';
import type { Backend } from '../../shared/services/backend.ts';
import { loadRun } from '../../shared/services/load.ts';
import { planGraphOf, runGraphOf, type TaskGraph } from '../../shared/views/graph/tasks.ts';
import { renderDot, renderMermaid } from '../../shared/views/graph/text.ts';
import { printJson, printLines } from '../terminal/print.ts';

interface GraphOptions {
  format: 'dot' | 'mermaid' | 'svg';
  param?: Record<string, string>;
  json?: boolean;
}

interface Subject {
  name: string;
  graph: TaskGraph;
}

const TEXTS = { dot: renderDot, mermaid: renderMermaid };

export async function showGraph(open: () => Promise<Backend>, target: string, options: GraphOptions): Promise<void> {
  const { format, param = {}, json } = options;
  const { name, graph } = await (isFile(target) ? fromFile(target, param) : fromRun(await open(), target, param));
  if (json) return printJson(graph);
  const render = format === 'svg' ? (await import('../../shared/views/graph/svg.ts')).renderSvg : TEXTS[format];
  await printLines(render(graph, name));
}

/** What looks like a file's name is taken as one, so that a typing slip is not called an unknown run. */
function isFile(target: string): boolean {
  return /\/|\.(ya?ml|json|m?[jt]s)$/i.test(target) || statSync(target, { throwIfNoEntry: false })?.isFile() === true;
}

async function fromFile(file: string, given: Record<string, string>): Promise<Subject> {
  const { loaded, graph } = await (await import('../workflows/preview.ts')).previewWorkflow(file, given);
  return { name: loaded.workflow.name, graph: planGraphOf(graph.nodes) };
}

async function fromRun(backend: Backend, runId: string, given: Record<string, string>): Promise<Subject> {
  if (Object.keys(given).length > 0) {
    throw new Refusal({ cause: `"${runId}" is not a file, and a run's parameters are fixed`, remedy: 'Leave out -p.' });
  }
  return { name: runId, graph: runGraphOf(await loadRun(backend, runId)) };
}
