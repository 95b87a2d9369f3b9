import * as z from 'zod/mini';
import { NAME } from './compile/scalars.ts';
import { headSchema, taskSchema } from './schema.ts';

/** What editors check and complete a workflow file with. */
export function workflowJsonSchema(): object {
  const tasks = z.record(z.string().check(z.regex(NAME)), z.nullable(taskSchema));
  const schema = z.toJSONSchema(z.extend(headSchema, { tasks }), { target: 'draft-7', reused: 'ref' });
  return { title: 'Headwater workflow', ...schema };
}
