import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { systemClock } from '../../shared/clock.ts';
import { UNKNOWN } from '../../shared/workflow/expand/model.ts';
import { under } from '../../shared/workflow/expand/paths.ts';
import { expand } from '../../shared/workflow/expand.ts';
import type { Graph, Plan } from '../../shared/workflow/graph.ts';
import { MAX_SHEET_BYTES } from '../../shared/workflow/limits.ts';
import { type LoadedWorkflow, loadWorkflow } from '../../shared/workflow/load.ts';
import { located } from '../../shared/workflow/locate.ts';
import { bindParams } from '../../shared/workflow/params.ts';
import { readLimited } from '../../shared/workflow/read-file.ts';
import { readSheet } from '../../shared/workflow/sheet.ts';

export interface WorkflowPreview {
  loaded: LoadedWorkflow;
  graph: Graph;
  /** The parameters that have no value. What rests on them is not checked. */
  unset: string[];
}

/** A file's graph, as far as it can be known here. A scatter whose sheet is not at hand is one placeholder node. */
export async function previewWorkflow(file: string, given: Record<string, string> = {}): Promise<WorkflowPreview> {
  const loaded = await loadWorkflow(file);
  if (loaded.workflow.triggers) {
    const { checkTriggers } = await import('../../shared/triggers/check.ts');
    located(() => checkTriggers(loaded.workflow), loaded.locate);
  }
  return { loaded, ...located(() => preview(loaded, given), loaded.locate) };
}

function preview({ workflow, source }: LoadedWorkflow, given: Record<string, string>): Omit<WorkflowPreview, 'loaded'> {
  const folder = dirname(source.file);
  const resolvePath = (path: string, from: string) => resolve(from === 'given' ? '.' : folder, path);
  const params = bindParams(workflow, given, resolvePath, UNKNOWN);
  const unset = Object.keys(params).filter((name) => params[name] === UNKNOWN);
  const scheduledUs = systemClock.nowUs();
  const plan: Plan = { runId: 'RUN', workflow, params, scheduledUs, base: process.cwd(), folder, sheets: {} };

  const graph = expand(plan);
  const named = new Set(Object.keys(given).map((name) => params[name]));
  for (const { table, path, producer } of graph.sources) {
    const sheet = under(graph.workdir, path);
    // A sheet that the workflow names may be on the site alone, but one that the user has just named must be here.
    if (producer || !(existsSync(sheet) || named.has(path))) continue;
    plan.sheets[table] = readSheet(sheet, readLimited(sheet, MAX_SHEET_BYTES));
  }
  return { graph: Object.keys(plan.sheets).length > 0 ? expand(plan) : graph, unset };
}
