import { createHash } from 'node:crypto';
import type { Workflow } from './workflow.ts';

/** Names a workflow. The order in which its fields were written makes no difference. */
export function workflowDigest(workflow: Workflow): string {
  return fileDigest(JSON.stringify(withSortedKeys(workflow)));
}

/** The same as `digestOf`, which must work in a browser and is many times slower on a text of this size. */
export function fileDigest(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

function withSortedKeys(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(withSortedKeys);
  const sorted: Record<string, unknown> = {};
  const keys = Object.keys(value);
  if (keys.some((key, index) => index > 0 && key < (keys[index - 1] ?? ''))) keys.sort();
  for (const key of keys) sorted[key] = withSortedKeys((value as Record<string, unknown>)[key]);
  return sorted;
}
