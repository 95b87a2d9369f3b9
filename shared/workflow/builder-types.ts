/** Text, which may hold lookups. */
export type Value = string | number | boolean;

/** Each retry takes the next value of a list. */
type PerTry<One> = One | readonly One[];

export interface ParamOptions {
  type?: 'string' | 'path' | 'integer' | 'number' | 'boolean';
  default?: Value;
  description?: string;
}

export type TriggerOptions<Param extends string> = (
  | { s3: { bucket: string; key: string } }
  | { cron: string }
  | { event: Record<string, unknown> }
) & { id?: string; params?: { [Name in Param]?: Value } };

export interface WorkflowOptions<Param extends string, Limit extends string> {
  name: string;
  description?: string;
  params?: Record<Param, ParamOptions>;
  limits?: Record<Limit, number>;
  on_failure?: 'stop' | 'continue';
  workdir?: string;
  ecflow?: boolean;
  on?: readonly TriggerOptions<NoInfer<Param>>[];
  notify?: readonly ('failed' | 'late' | 'finished')[];
  defaults?: TaskOptions<string, NoInfer<Limit>>;
}

/** Give the ends as text to keep leading zeros. */
export interface Range {
  range: readonly [first: string | number, last: string | number];
  step?: string | number;
}

export interface TableRef<Column extends string = string> {
  readonly table: string;
  /** The lookup of each column, for a task that runs over this table. */
  readonly row: Readonly<Record<Column, string>>;
}

export type Factor = TableRef<never> | readonly Value[] | Range;

export interface TaskRef<Output extends string = never> {
  readonly name: string;
  /** The lookup of each output. Using one implies the need. */
  readonly outputs: Readonly<Record<Output, string>>;
  /** The need of one node of a scatter. */
  node(key: Value): string;
  /** The need of an event that the task sets. */
  event(name: string): string;
  /** The need of a meter that has reached a number. */
  meter(name: string, reaches: string | number): string;
}

export type NeedOptions =
  | TaskRef
  | string
  | { task: TaskRef | string; optional?: boolean }
  | { any: readonly NeedOptions[] }
  | { at: string }
  | { file: string };

/** The fields of a task, named as in a workflow file. */
export interface TaskOptions<Output extends string = string, Limit extends string = string> {
  description?: string;
  run?: string;
  script?: string;
  each?: Factor | string | { product: readonly (Factor | string)[] };
  needs?: readonly NeedOptions[];
  when?: Value;
  cwd?: string;
  env?: Record<string, Value>;
  inputs?: Record<string, string | { path: string; optional?: boolean }>;
  outputs?: Record<Output, string>;
  lists?: Record<string, string>;
  cpus?: PerTry<number>;
  memory?: PerTry<string>;
  time?: PerTry<string>;
  retries?: number;
  retry_wait?: string;
  limit?: Limit | readonly Limit[];
  deadline?: string;
  priority?: number;
  executor?: 'local';
  queue?: string;
  options?: readonly string[];
  modules?: readonly string[];
  container?: string;
  pack?: number;
}

export interface WorkflowBuilder<Param extends string, Limit extends string> {
  /** The lookup of each parameter. */
  readonly params: Readonly<Record<Param, string>>;
  /** A list or a range: one column, named after the table. */
  table<Name extends string>(name: Name, rows: readonly Value[] | Range): TableRef<Name>;
  /** The distinct rows of another table. */
  table<Column extends string>(
    name: string,
    source: { from: TableRef<Column>; key: NoInfer<Column> | readonly (NoInfer<Column> | '#')[] },
  ): TableRef<Column>;
  /** A sheet, or a task's output. `columns` names those that tasks look up, beside the key. */
  table<Key extends string = never, Column extends string = never>(
    name: string,
    source: { from: string; key?: Key | readonly Key[]; columns?: readonly Column[] },
  ): TableRef<Key | Column>;
  task<Output extends string = never>(name: string, options?: TaskOptions<Output, Limit>): TaskRef<Output>;
  /** The document that the same workflow in YAML would be. */
  toJSON(): object;
}
