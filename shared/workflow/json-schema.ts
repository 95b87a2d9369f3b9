import * as z from 'zod/mini';
import { NAME } from './compile/scalars.ts';
import { headSchema, taskSchema } from './schema.ts';

/** What editors check and complete a workflow file with. */
export function workflowJsonSchema(): string {
  const tasks = z.record(z.string().check(z.regex(NAME)), z.nullable(taskSchema));
  const schema = z.toJSONSchema(z.extend(headSchema, { tasks }), { target: 'draft-7' });
  return `${JSON.stringify({ title: 'Headwater workflow', ...schema }, undefined, 2)}\n`;
}
