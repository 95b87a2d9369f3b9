import { expect } from 'vitest';
import { Refusal } from '../../shared/refusal.ts';
import { compile } from '../../shared/workflow/compile.ts';
import { expand } from '../../shared/workflow/expand.ts';
import type { Graph, Plan, PlannedNode } from '../../shared/workflow/graph.ts';
import { locate, located } from '../../shared/workflow/locate.ts';
import { bindParams } from '../../shared/workflow/params.ts';
import { readSheet } from '../../shared/workflow/sheet.ts';
import type { Workflow } from '../../shared/workflow/workflow.ts';
import { parseYaml } from '../../shared/workflow/yaml.ts';

export const START_US = Date.parse('2027-03-01T12:00Z') * 1000;

interface Setting extends Partial<Omit<Plan, 'sheets'>> {
  /** The text of each table's sheet. */
  sheets?: Record<string, string>;
}

export function workflowOf(yaml: string): Workflow {
  return placed(yaml, () => compile(parseYaml(yaml, 'flow.yaml'), 'flow', (path) => `echo ${path}`));
}

export function graphOf(yaml: string, { sheets = {}, params = {}, ...plan }: Setting = {}): Graph {
  const workflow = workflowOf(yaml);
  const read = Object.entries(sheets).map(([table, text]) => [table, readSheet(table, Buffer.from(text))]);
  return placed(yaml, () =>
    expand({
      runId: 'r1',
      workflow,
      params: bindParams(workflow, params, (path) => path),
      scheduledUs: START_US,
      base: '/work',
      folder: '/flow',
      sheets: Object.fromEntries(read),
      ...plan,
    }),
  );
}

export function nodeOf(graph: Graph, id: string): PlannedNode {
  const node = graph.nodes.find((candidate) => candidate.id === id);
  return node ?? expect.fail(`no node ${id} among ${graph.nodes.map((other) => other.id)}`);
}

export const idsOf = (graph: Graph) => graph.nodes.map((node) => node.id);
export const labelsOf = (graph: Graph, id: string) => nodeOf(graph, id).needs.map((need) => need.label);
export const valuesOf = (graph: Graph, id: string) => graph.valuesOf(nodeOf(graph, id), () => true);

export function neededBy(graph: Graph, id: string): string[] {
  return nodeOf(graph, id).needs.flatMap((need) => (need.kind === 'nodes' ? need.nodes.map((node) => node.id) : []));
}

/** The message of the refusal that `work` must end in. */
export function refusalOf(work: () => unknown): string {
  try {
    work();
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
  return expect.fail('it was accepted');
}

function placed<Result>(yaml: string, work: () => Result): Result {
  return located(work, (refusal) => locate(refusal, 'flow.yaml', yaml));
}
