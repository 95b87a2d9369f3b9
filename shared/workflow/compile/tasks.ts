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
  const common = defaults && compileFields(defaults, ['defaults'], readScript);
  const tasks: Task[] = [];
  const problems: Problem[] = [];
  for (const name of Object.keys(written)) {
    try {
      const path = ['tasks', name];
      const fields = compileFields(checkShape(taskSchema, written[name], path), path, readScript);
      tasks.push(finish({ name: readName(name, path), ...(common ? withDefaults(name, fields, common) : fields) }));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (problems.push(...error.problems.slice(0, MAX_PROBLEMS)) >= MAX_PROBLEMS) break;
    }
  }
  if (problems.length > 0) throw new Refusal(problems);
  return tasks;
}

/** A task's field replaces the default, but variables are merged by name. */
function withDefaults(name: string, fields: Fields, defaults: Fields): Fields {
  const needs = fields.needs ?? defaults.needs?.filter((need) => need.kind !== 'task' || need.task !== name);
  if ((fields.script ?? defaults.script) === undefined) {
    const { each, when, deadline } = defaults;
    return { each, when, deadline, ...fields, needs };
  }
  const merged = { ...defaults, ...fields, needs, placement: { ...defaults.placement, ...fields.placement } };
  for (const field of VARIABLE_FIELDS) Object.assign(merged, { [field]: { ...defaults[field], ...fields[field] } });
  return merged;
}

function finish(task: Task): Task {
  for (const [field, value] of Object.entries(task)) {
    const isEmpty = value === undefined || (typeof value === 'object' && Object.keys(value).length === 0);
    if (isEmpty) delete task[field as keyof Task];
  }
  if (task.outputs && task.script === undefined) {
    refuse(['tasks', task.name], `task ${task.name} has outputs but no command`, 'Give it `run` or `script`.');
  }
  if (task.inputs || task.outputs || task.lists) checkNamesDiffer(task);
  return task;
}
