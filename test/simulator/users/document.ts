import type { Definition } from '../../../shared/protocol/commands.ts';
import { compile } from '../../../shared/workflow/compile.ts';
import type { Catalog } from './catalog.ts';
import { INPUT, LIMITS, MAKER, type NeedSpec, type Spec, type TaskNeed, type TaskSpec } from './spec.ts';

export const SHEET = 'sheet.csv';

/** Writes the workflow file, and compiles it as `headwater run` does. */
export function definitionOf(catalog: Catalog, spec: Spec): Definition {
  const uses = (table: string) => spec.tasks.some(({ each }) => each === table);
  const document = {
    description: catalog.numberOf(spec),
    params: { value: { type: 'string' } },
    tables: {
      list: spec.list,
      ...(uses('sheet') && { sheet: { from: SHEET, key: 'sheet_key' } }),
      ...(uses('made') && { made: { from: `{{ tasks.${MAKER}.outputs.OUT }}`, key: 'made_key' } }),
    },
    limits: LIMITS,
    on_failure: spec.stopsOnFailure ? 'stop' : 'continue',
    tasks: tasksOf(catalog, spec.tasks),
  };
  const params = { value: spec.param };
  return { workflow: compile(document, 'flow', () => ''), digest: document.description, params, given: params };
}

export function additionOf(catalog: Catalog, tasks: TaskSpec[]): string {
  return JSON.stringify({ tasks: tasksOf(catalog, tasks) });
}

export function needText({ task, until }: TaskNeed): string {
  return task + { done: '', ended: '', event: ':ready', meter: ':step >= 2', started: ':started' }[until];
}

export function outputOf(task: string, key: string): string {
  return `out/${task}-${key}.csv`;
}

function tasksOf(catalog: Catalog, tasks: TaskSpec[]) {
  return Object.fromEntries(tasks.map((task) => [task.name, taskOf(catalog, task)]));
}

function taskOf(catalog: Catalog, task: TaskSpec) {
  const { name, each, program } = task;
  const shape = {
    description: catalog.numberOf(task),
    needs: task.needs.map(needOf),
    ...(each && { each }),
    ...(task.isOff && { when: 'false' }),
    ...(task.deadlineSeconds && { deadline: `${task.deadlineSeconds}s` }),
  };
  if (!program) return shape;
  return {
    ...shape,
    run: `work ${catalog.numberOf(program)}`,
    env: {
      ...(task.usesParam && { VALUE: '{{ params.value }}' }),
      ...(each && each !== 'list' && { CELL: '{{ row.cell }}' }),
    },
    outputs: { OUT: outputOf(name, each ? '{{ key }}' : '') },
    retries: task.retries ?? 0,
    ...(task.hasInput && { inputs: { IN: INPUT } }),
    ...(task.gathers && { lists: { LIST: `{{ tasks.${task.gathers}.outputs.OUT }}` } }),
    ...(task.retryWaitSeconds && { retry_wait: `${task.retryWaitSeconds}s` }),
    ...(program.limit && { limit: program.limit }),
    ...(task.pack && { pack: task.pack }),
  };
}

function needOf(need: NeedSpec): unknown {
  if ('any' in need) return { any: need.any.map(needOf) };
  if ('atSeconds' in need) return { at: `${need.atSeconds}s` };
  if ('file' in need) return need;
  return need.until === 'ended' ? { task: need.task, optional: true } : needText(need);
}
