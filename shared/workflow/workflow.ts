/** The compiled definition: plain JSON with defaults merged, needs parsed and scripts included. Logs store it. */
export interface Workflow {
  name: string;
  description?: string;
  params: Record<string, Param>;
  tables: Record<string, TableSource>;
  limits: Record<string, number>;
  onFailure: 'stop' | 'continue';
  workdir?: Template;
  ecflow?: true;
  triggers?: Trigger[];
  notify?: NotifyOn[];
  /** In the author's order. */
  tasks: Task[];
}

export type NotifyOn = 'failed' | 'late' | 'finished';

export interface Param {
  type: 'string' | 'path' | 'integer' | 'number' | 'boolean';
  default?: string;
  description?: string;
}

/** Text with no lookup is a string. */
export type Template = string | (string | Lookup)[];

export type Lookup =
  | { from: 'params'; name: string }
  | { from: 'row'; column: string }
  | { from: 'key' }
  | { from: 'run' }
  | { from: 'event'; name: string }
  | { from: 'tasks'; task: string; output: string };

export type TableSource =
  /** A file on the site. With a `tasks` lookup in its path, that task produces it during the run. */
  { kind: 'sheet'; path: Template; key?: string[] } | { kind: 'distinct'; table: string; key: string[] } | InlineTable;

export type InlineTable =
  | { kind: 'list'; column: string; values: Template[] }
  | { kind: 'range'; column: string; first: Template; last: Template; step: Template };

export interface Task {
  name: string;
  description?: string;
  /** The text of `run`, or of the `script` file. A checkpoint has none. */
  script?: string;
  /** The factors of a product: names of tables, or tables written in place. */
  each?: (string | InlineTable)[];
  needs?: Need[];
  when?: Template;
  cwd?: Template;
  env?: Record<string, Template>;
  inputs?: Record<string, { path: Template; optional?: true }>;
  outputs?: Record<string, Template>;
  lists?: Record<string, Template>;
  /** Each retry takes the next value, and the last one repeats. */
  cpus?: number[];
  memoryMb?: number[];
  timeSeconds?: number[];
  retries?: number;
  retryWaitMs?: number;
  /** Each node holds one place in each of these while its try is open. */
  limits?: string[];
  deadline?: Template;
  placement?: Placement;
}

/** How the site runs a task's tries. The core passes it on. */
export interface Placement {
  priority?: number;
  executor?: 'local';
  queue?: string;
  options?: string[];
  modules?: string[];
  container?: string;
  pack?: number;
}

export type Need =
  /** `task` may name a group, as `gfs.post.*`. `key` picks one node of a scatter. */
  | { kind: 'task'; task: string; key?: Template; until: Until<Template> }
  | { kind: 'any'; needs: Need[] }
  | { kind: 'at'; time: Template }
  | { kind: 'file'; path: Template };

/** `ended` is an optional need. */
export type Until<Threshold = number> =
  | { kind: 'done' }
  | { kind: 'ended' }
  | { kind: 'event'; name: string }
  | { kind: 'meter'; name: string; reaches: Threshold };

export interface Trigger {
  source:
    | { kind: 's3'; bucket: string; key: string }
    | { kind: 'cron'; expression: string }
    | { kind: 'event'; pattern: Record<string, unknown> };
  id?: Template;
  params?: Record<string, Template>;
}
