import * as z from 'zod/mini';
import type { ReadScript } from './compile/fields.ts';
import { checkShape } from './compile/shape.ts';
import { compileTasks } from './compile/tasks.ts';
import { MAX_FILE_BYTES } from './limits.ts';
import { locate, located } from './locate.ts';
import { refuse } from './refuse.ts';
import { headSchema } from './schema.ts';
import type { Task } from './workflow.ts';
import { parseYaml } from './yaml.ts';

const additionSchema = z.pick(headSchema, {
  $schema: true,
  name: true,
  description: true,
  defaults: true,
  tasks: true,
});

/** The tasks of a file given to `hw add`. They take that file's `defaults`, not the workflow's. */
export function compileAddition(text: string, readScript: ReadScript, file = 'hw add'): Task[] {
  if (text.length > MAX_FILE_BYTES) {
    refuse(undefined, `the file is over ${MAX_FILE_BYTES / 2 ** 20} MiB`, 'Add its tasks in parts, or use `each`.');
  }
  return located(
    () => {
      const { tasks, defaults } = checkShape(additionSchema, parseYaml(text, file), []);
      return compileTasks(tasks, defaults, readScript);
    },
    (refusal) => locate(refusal, file, text),
  );
}
