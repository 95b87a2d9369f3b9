import * as z from 'zod/mini';
import { remember } from '../../collections.ts';
import { type Problem, Refusal } from '../../refusal.ts';
import { refuse } from '../refuse.ts';
import { type TaskDocument, taskSchema } from '../schema.ts';
import type { Task } from '../workflow.ts';
import { compileFields, type Fields, type ReadScript } from './fields.ts';
import { readName } from './scalars.ts';
import { checkShape, isMapping } from './shape.ts';
import { checkNamesDiffer, VARIABLE_FIELDS } from './variables.ts';

const MAX_PROBLEMS = 20;

/** Goes on past a task that is wrong, so that one reading shows several mistakes. */
export function compileTasks(written: unknown, defaults: TaskDocument | undefined, readScript: ReadScript): Task[] {
  if (!isMapping(written) || Object.keys(written).length === 0) {
    const cause = Array.isArray(written) ? '`tasks` is a list' : 'there are no tasks';
    refuse(['tasks'], cause, 'Give each task by its name, as tasks: { hello: { run: echo hello } }.');
  }
  const common = compileFields(defaults ?? {}, ['defaults'], readScript);
  const schemas = new Map<string, TaskSchema>();
  const tasks: Task[] = [];
  const problems: Problem[] = [];
  for (const name of Object.keys(written)) {
    try {
      const path = ['tasks', name];
      const fields = compileFields(
        checkShape(schemaFor(written[name], schemas), written[name], path),
        path,
        readScript,
      );
      tasks.push(assemble(readName(name, path), fields, common));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (problems.push(...error.problems.slice(0, MAX_PROBLEMS)) >= MAX_PROBLEMS) break;
    }
  }
  if (problems.length > 0) throw new Refusal(problems);
  return tasks;
}

type TaskSchema = z.ZodMiniType<TaskDocument>;

/** Most tasks set two or three of the fields, and looking for all the others would be most of the time to compile. */
function schemaFor(task: unknown, schemas: Map<string, TaskSchema>): TaskSchema {
  const fields = isMapping(task) ? Object.keys(task) : [];
  if (!fields.every((field) => Object.hasOwn(taskSchema.shape, field))) return taskSchema;
  const narrow = () => z.pick(taskSchema, Object.fromEntries(fields.map((field) => [field, true])) as object);
  return remember(schemas, fields.join(), narrow);
}

/** A task's field replaces the default, but variables and placement are merged by name. Empty fields are left out. */
function assemble(name: string, fields: Fields, defaults: Fields): Task {
  const task: Record<string, unknown> & Task = { name };
  const isCheckpoint = (fields.script ?? defaults.script) === undefined;
  for (const [field, value] of Object.entries(defaults)) {
    if (!isCheckpoint || FOR_CHECKPOINTS.includes(field)) task[field] = value;
  }
  if (task.needs) task.needs = task.needs.filter((need) => need.kind !== 'task' || need.task !== name);
  for (const [field, value] of Object.entries(fields)) {
    task[field] = MERGED.includes(field) ? { ...(task[field] as object), ...(value as object) } : value;
  }
  for (const field in task) if (isEmpty(task[field])) delete task[field];

  if (task.outputs && isCheckpoint) {
    refuse(['tasks', name], `task ${name} has outputs but no command`, 'Give it `run` or `script`.');
  }
  if (task.inputs || task.outputs || task.lists) checkNamesDiffer(task);
  return task;
}

const FOR_CHECKPOINTS = ['each', 'needs', 'when', 'deadline'];
const MERGED = [...VARIABLE_FIELDS, 'placement'];

function isEmpty(value: unknown): boolean {
  return Array.isArray(value) ? value.length === 0 : isMapping(value) && Object.keys(value).length === 0;
}
