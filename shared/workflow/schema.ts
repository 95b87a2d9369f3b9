import * as z from 'zod/mini';

// The shape of the file, for the compiler and for editors. The compiler reads every scalar as text and checks its form;
// numbers and booleans are here because editors and the builder see them as such.
export const scalar = z.union([z.string(), z.number(), z.boolean()]);
export const scalars = z.union([scalar, z.array(scalar)]);
const variables = z.record(z.string(), scalar);

function field<Type extends z.ZodMiniType>(type: Type, description: string) {
  const optional = z.optional(type);
  z.globalRegistry.add(optional, { description });
  return optional;
}

export type NeedDocument =
  z.infer<typeof scalar> | { task?: Scalar; optional?: Scalar; any?: NeedDocument[]; at?: Scalar; file?: Scalar };
export type Scalar = z.infer<typeof scalar>;

const need: z.ZodMiniType<NeedDocument> = z.union([
  scalar,
  z.strictObject({
    task: field(scalar, 'TASK, GROUP.*, TASK[KEY], TASK:EVENT or TASK:METER >= NUMBER.'),
    optional: field(scalar, 'true: the task may have ended in any way.'),
    any: field(z.array(z.lazy(() => need)), 'A list of needs, of which one must be met.'),
    at: field(scalar, 'A time in UTC, or a duration from the scheduled start.'),
    file: field(scalar, 'A file that must exist on the site.'),
  }),
]);

const range = {
  range: field(z.array(scalar), '[FIRST, LAST], both included. Leading zeros set the width.'),
  step: field(scalar, 'The step of a range; 1 by default.'),
};
const factor = z.union([scalar, z.array(scalar), z.strictObject(range)]);
const product = field(z.array(factor), 'A list of tables, lists and ranges: every pairing of their rows.');
const input = z.strictObject({ path: scalar, optional: field(scalar, 'true: the path may be empty.') });

export const taskSchema = z.strictObject({
  description: field(scalar, 'What the task is for.'),
  run: field(scalar, 'The command, run by bash -euo pipefail and never rewritten. Values reach it as variables.'),
  script: field(scalar, 'A file, relative to the workflow, whose text is the command.'),
  each: field(
    z.union([scalar, z.array(scalar), z.strictObject({ ...range, product })]),
    'One node for each row of a table, a list, { range: [1, 10] } or { product: [a, b] }.',
  ),
  needs: field(z.union([z.array(need), need]), 'What must be met before it starts, as [index, "model:ready"].'),
  when: field(scalar, 'If this is empty or false, the node is off.'),
  cwd: field(scalar, 'The folder to run in, relative to the workdir.'),
  env: field(variables, 'Environment variables, as NAME: value.'),
  inputs: field(z.record(z.string(), z.union([scalar, input])), 'Files that must exist, as NAME: path.'),
  outputs: field(variables, 'Files that the command must write, as NAME: path.'),
  lists: field(variables, 'Files of paths, as NAME: "{{ tasks.TASK.outputs.NAME }}".'),
  cpus: field(scalars, 'Cores. In a list, each retry takes the next value.'),
  memory: field(scalars, 'Memory for the whole job, as 16G. In a list, each retry takes the next value.'),
  time: field(scalars, 'The time limit, as 4h. In a list, each retry takes the next value.'),
  retries: field(scalar, 'Tries after the first; 0 by default.'),
  retry_wait: field(scalar, 'The wait before a retry, as 90s.'),
  limit: field(scalars, 'The limit, or limits, in which each try takes a place.'),
  deadline: field(scalar, 'A time in UTC, or a duration from the scheduled start, after which the node is late.'),
  priority: field(scalar, 'A whole number. Higher goes first.'),
  executor: field(z.enum(['local']), "local: run on the agent's host."),
  queue: field(scalar, "The scheduler's queue or partition."),
  options: field(scalars, 'More arguments for the scheduler, as [-l, gpu=1].'),
  modules: field(scalars, 'Environment modules to load.'),
  container: field(scalar, 'The container image to run in.'),
  pack: field(scalar, 'How many tries share one cluster job.'),
});

const param = z.strictObject({
  type: field(z.enum(['string', 'path', 'integer', 'number', 'boolean']), 'string by default.'),
  default: field(scalar, 'With no default, the parameter must be given.'),
  description: field(scalar, 'What the parameter is for.'),
});

const table = z.union([
  z.array(scalar),
  z.strictObject({
    from: field(scalar, "A sheet's path, a task's output, or the name of another table."),
    key: field(scalars, 'The columns that name a row; the first by default. "#" numbers the rows.'),
    ...range,
  }),
]);

const trigger = z.strictObject({
  s3: field(z.strictObject({ bucket: scalar, key: scalar }), 'An upload. {name} in the key becomes event.name.'),
  cron: field(scalar, 'A schedule of five fields, in UTC.'),
  event: field(z.record(z.string(), z.unknown()), 'An EventBridge pattern.'),
  id: field(scalar, 'The id of the run. A repeat of the event starts nothing.'),
  params: field(variables, 'The parameters of the run, as name: value.'),
});

const notice = z.enum(['failed', 'late', 'finished']);

/** All but the tasks, which are checked one by one. */
export const headSchema = z.strictObject({
  $schema: field(z.string(), 'Where an editor finds this schema.'),
  name: field(scalar, "The workflow's name; the file's by default."),
  description: field(scalar, 'What the workflow is for.'),
  params: field(z.record(z.string(), param), 'What -p NAME=VALUE sets, as NAME: { type: path }.'),
  tables: field(z.record(z.string(), table), 'Rows to scatter over, as NAME: { from: sheet.csv } or NAME: [a, b].'),
  limits: field(variables, 'How many tries may hold each limit at once, as NAME: 2.'),
  on_failure: field(z.enum(['stop', 'continue']), 'After a failure, launch nothing more (the default), or go on.'),
  workdir: field(scalar, 'The folder that commands run in.'),
  ecflow: field(scalar, 'true: give tasks ecflow_client and the ECF_ variables.'),
  on: field(z.union([trigger, z.array(trigger)]), 'What starts the workflow in a deployment.'),
  notify: field(z.union([notice, z.array(notice)]), 'What to send notices of: failed, late, finished.'),
  defaults: field(taskSchema, 'Task fields for every task that does not set them.'),
  tasks: z.optional(z.unknown()),
});

export type HeadDocument = z.infer<typeof headSchema>;
export type TaskDocument = z.infer<typeof taskSchema>;
export type TableDocument = z.infer<typeof table>;
export type TriggerDocument = z.infer<typeof trigger>;
