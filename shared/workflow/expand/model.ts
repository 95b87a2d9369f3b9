import type { Plan, PlannedNeed, PlannedNode, SheetSource } from '../graph.ts';
import type { Task } from '../workflow.ts';

/**
 * Stands for a value that is not known yet: a cell of an unread sheet, or a parameter that `validate` was not given.
 * No real value can hold it, and checks pass over any text that does.
 */
export const UNKNOWN = '\0';

export const isKnown = (text: string): boolean => !text.includes(UNKNOWN);

/** All that has been expanded so far. */
export interface Catalog {
  readonly plan: Plan;
  readonly workdir: string;
  readonly stages: Map<string, Stage>;
  /** By pattern, as `gfs.post.*`. */
  readonly groups: Map<string, Group>;
  readonly tables: Map<string, Table>;
  readonly sources: SheetSource[];
  /** Who writes each output. */
  readonly writers: Map<string, Node>;
  /** The `at` and `file` needs, by label. */
  readonly outsideNeeds: Map<string, PlannedNeed>;
  nodeCount: number;
}

export interface Table {
  readonly size: number;
  readonly columns: readonly Column[];
  readonly keyColumns: readonly Column[];
  /** The nodes that write the sheets behind it. */
  readonly producers: readonly Node[];
  /** The table that must be read first. Until then this one has a single row, of unknown cells. */
  readonly awaits?: string;
  keyAt(row: number): string;
  /** Where a row was written, for messages. */
  placeOf(row: number): string | undefined;
}

export interface Column {
  readonly name: string;
  /** Columns with one id are the same column to the join rule. */
  readonly id: string;
  /** Only for a table written in place: its definition. */
  readonly inPlace?: string;
  /** The folder of the sheet that it comes from. */
  readonly folder?: string;
  at(row: number): string;
  /** Why it cannot be looked up, if it cannot. */
  flaw?(): { cause: string; remedy: string } | undefined;
}

/** A task and its nodes. */
export interface Stage {
  readonly task: Task;
  /** Its place in the author's order. */
  readonly position: number;
  readonly table: Table;
  readonly nodes: Node[];
  /** The paths of each output, by row. */
  outputs?: Map<string, string[]>;
  /** What its lookups mean, found once. */
  columns?: Map<string, Column>;
  lookedUp?: Map<string, LookedUp>;
  /** The ways in which other tasks have selected its nodes. */
  whole?: Selection;
  byKey?: Map<string, Node>;
  byColumns?: Map<string, Map<string, Selection>>;
}

export interface Group {
  readonly stages: Stage[];
  whole?: Selection | undefined;
}

export interface Node extends PlannedNode {
  readonly stage: Stage;
  readonly row: number;
  needs: readonly PlannedNeed[];
  off?: true;
  deadlineUs?: number;
  awaitsTable?: string;
  alone: Selection | undefined;
}

/** Nodes that the join rule picks together. All who pick them share it, and so share its needs and lists. */
export interface Selection {
  readonly label: string;
  readonly nodes: Node[];
  done?: PlannedNeed;
  otherNeeds?: Map<string, PlannedNeed>;
  lists?: Map<string, { recipe: string; members: readonly string[] }>;
}

export type Selector = (node: Node) => Selection;

export interface LookedUp {
  readonly select: Selector;
  readonly targets: readonly Stage[];
  readonly optional: boolean;
}

/** A node as messages name it, with the line of the sheet that it comes from. */
export function describeNode({ id, stage, row }: Node): string {
  const place = stage.table.placeOf(row);
  return place ? `${id} (${place})` : id;
}

/** The element at an index that is known to be in range. */
export function at<Item>(items: ArrayLike<Item>, index: number): Item {
  return items[index] as Item;
}

export function own<Value>(record: Record<string, Value> | undefined, name: string): Value | undefined {
  return record && Object.hasOwn(record, name) ? record[name] : undefined;
}
