import type { Need, Task, Until, Workflow } from './workflow.ts';

/** All that decides a run's nodes. `expand` is a pure function of it. */
export interface Plan {
  runId: string;
  workflow: Workflow;
  /** Every parameter, checked, with defaults filled in. */
  params: Record<string, string>;
  /** When the run was meant to start. Durations in `at` and `deadline` count from it. */
  scheduledUs: number;
  /** What a relative `workdir` starts from, and the default one. Without it both start from the site's root. */
  base?: string;
  /** The workflow file's folder, which a table's relative `from` starts from. Without it, the workdir. */
  folder?: string;
  /** The sheets read so far, by the name of their table. */
  sheets: Record<string, Sheet>;
}

export interface Sheet {
  columns: string[];
  rows: string[][];
  /** Each row's line in the file, for messages. */
  lines: number[];
}

/** A plan's nodes. All paths in it are absolute, or relative to the workdir. */
export interface Graph {
  /** Absolute, or relative to the site's root. */
  readonly workdir: string;
  /** The workflow's own nodes, each after all that it needs. */
  readonly nodes: readonly PlannedNode[];
  /** The tables that come from files, read or not. */
  readonly sources: readonly SheetSource[];
  /** How each task selects from each scatter that it needs. */
  joins(): Join[];
  /** The cells that make up a node's key. None outside a scatter, or while it awaits its table. */
  keyCellsOf(node: PlannedNode): { column: string; value: string }[];
  /** Computed on demand. `isDone` says which nodes of an optional need enter a list. */
  valuesOf(node: PlannedNode, isDone: (node: PlannedNode) => boolean): Values;
  /** Grows the graph, in time that follows the new tasks alone. Throws a `Refusal` and changes nothing if they are wrong. */
  add(tasks: Task[]): { nodes: PlannedNode[]; undo(): void };
  /** What `node` means by these needs, by the join rule. Throws a `Refusal`. */
  resolve(node: PlannedNode, needs: Need[]): PlannedNeed[];
}

export interface Join {
  task: string;
  on: string;
  /** The key columns that the two share. Unknown while either awaits its table. */
  columns?: string[];
}

export interface SheetSource {
  table: string;
  path: string;
  /** The node whose output it is. */
  producer?: PlannedNode;
}

export interface PlannedNode {
  /** `merge`, or `align[S01_1]`. */
  readonly id: string;
  readonly task: Task;
  /** Empty outside a scatter. */
  readonly key: string;
  /** Written and implied, each once. A scatter over a produced table needs its producer. */
  readonly needs: readonly PlannedNeed[];
  /** Its `when` is empty or false. */
  readonly off?: true;
  readonly deadlineUs?: number;
  /** This node stands in for a whole scatter until that table is read. Its id is the task's name, and it never runs. */
  readonly awaitsTable?: string;
}

/**
 * Nodes that ask the same of the same nodes share one object. That is the barrier that keeps N x M edges at N + M.
 * `label` is the need as people would write it, with its lookups filled in, and is the same in every attempt.
 */
export type PlannedNeed =
  | { kind: 'nodes'; label: string; nodes: readonly PlannedNode[]; until: Until }
  | { kind: 'any'; label: string; needs: readonly PlannedNeed[] }
  | { kind: 'at'; label: string; timeUs: number }
  | { kind: 'file'; label: string; path: string };

/** What a command gets as environment variables. An empty group is left out. */
export interface Values {
  cwd?: string;
  env?: Record<string, string>;
  /** Paths, URLs, and optional ones that are empty. */
  inputs?: Record<string, string>;
  outputs?: Record<string, string>;
  /** Nodes whose lists are alike get the same array. Like `env`, they are ready to use from `cwd`. */
  lists?: Record<string, readonly string[]>;
}

/** Whether an input or output names a file on the site. A URL or an empty cell is only text. */
export function isFilePath(value: string): boolean {
  return value !== '' && !/^[a-z][a-z0-9+.-]*:\/\//i.test(value);
}

/** Task names hold no bracket, so the first one starts the key. */
export function splitNodeId(id: string): { task: string; key: string } {
  const bracket = id.indexOf('[');
  return bracket < 0 ? { task: id, key: '' } : { task: id.slice(0, bracket), key: id.slice(bracket + 1, -1) };
}
