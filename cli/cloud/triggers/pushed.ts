import { resolve } from 'node:path';
import { type Registry, s3Registry } from '../../../shared/aws/triggers/registry.ts';
import type { Definition } from '../../../shared/protocol/commands.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { definitionOf, type Pushed } from '../../../shared/triggers/pushed.ts';
import { closest, quote } from '../../../shared/workflow/closest.ts';
import { bindParams } from '../../../shared/workflow/params.ts';
import type { Workflow } from '../../../shared/workflow/workflow.ts';
import { connect } from '../connect.ts';

/** What `run NAME` starts, and the site that it was pushed to. */
export async function definePushed(
  stack: string,
  name: string,
  typed: Record<string, string>,
): Promise<{ definition: Definition; site: string }> {
  const pushed = await findPushed(s3Registry((await connect(stack)).bucket), name, 'file or pushed workflow');
  return { definition: definitionOf(pushed, bindTyped(pushed.workflow, typed)), site: pushed.site };
}

export async function findPushed(registry: Registry, name: string, sought = 'pushed workflow'): Promise<Pushed> {
  const pushed = await registry.get(name);
  if (pushed) return pushed;
  const names = (await registry.all()).map(({ workflow }) => workflow.name);
  const near = closest(name, names);
  throw new Refusal({
    cause: `there is no ${sought} called ${quote(name)}`,
    remedy: near ? `Change it to ${quote(near)}.` : '"headwater workflows" lists those that have been pushed.',
  });
}

/** Checks the values of `-p`, and no others. Their paths start from the current folder, as for `run FILE`. */
export function bindTyped(workflow: Workflow, typed: Record<string, string>): Record<string, string> {
  const bound = bindParams(workflow, typed, (path) => resolve(path), '');
  return Object.fromEntries(Object.entries(bound).filter(([name]) => Object.hasOwn(typed, name)));
}
