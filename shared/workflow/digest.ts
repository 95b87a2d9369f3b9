import { digestOf } from '../digest.ts';
import type { Workflow } from './workflow.ts';

/** Names a workflow. The order in which its fields were written makes no difference. */
export function workflowDigest(workflow: Workflow): string {
  return digestOf(JSON.stringify(workflow, sortKeys));
}

function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
