import type { TableRef, TaskOptions, TaskRef, WorkflowBuilder, WorkflowOptions } from './builder-types.ts';

/** The lookup of a node's key. */
export const key = '{{ key }}';

/** The lookup of the run's id. */
export const runId = '{{ run.id }}';

/** Starts a workflow. References are the lookups that YAML would hold, so they go into template strings as they are. */
export function workflow<Param extends string = never, Limit extends string = never>(
  options: WorkflowOptions<Param, Limit>,
): WorkflowBuilder<Param, Limit> {
  const tables = new Map<string, object>();
  const tasks = new Map<string, TaskOptions>();
  return {
    params: lookups('params'),
    table(name: string, source: object) {
      const { columns: _onlyTypes, ...fields } = source as { columns?: unknown };
      declare(tables, 'table', name, Array.isArray(source) ? source : fields);
      return { table: name, row: lookups('row'), toJSON: () => name } as TableRef;
    },
    task(name, fields = {}) {
      declare(tasks, 'task', name, fields);
      return taskRef(name);
    },
    toJSON: () => ({ ...options, tables: Object.fromEntries(tables), tasks: Object.fromEntries(tasks) }),
  };
}

/** Refers to a task by its name, as to one that is declared further down or was in the run already. */
export function taskRef<Output extends string = string>(name: string): TaskRef<Output> {
  const reference = {
    name,
    outputs: lookups<Output>(`tasks.${name}.outputs`),
    node: (nodeKey: unknown) => `${name}[${nodeKey}]`,
    event: (event: string) => `${name}:${event}`,
    meter: (meter: string, reaches: unknown) => `${name}:${meter} >= ${reaches}`,
    toJSON: () => name,
  };
  return reference;
}

/** Any name gives its lookup, so that a wrong one is refused by name, and never becomes the text "undefined". */
function lookups<Name extends string>(prefix: string): Record<Name, string> {
  return new Proxy({} as Record<Name, string>, { get: (_, name) => `{{ ${prefix}.${String(name)} }}` });
}

function declare<Definition>(declared: Map<string, Definition>, kind: string, name: string, definition: Definition) {
  if (declared.has(name)) throw new Error(`there is already a ${kind} called ${name}`);
  declared.set(name, definition);
}
