/** A workflow as its author means it. The model reads this, and Headwater reads the file that is written from it. */
export interface Spec {
  tasks: TaskSpec[];
  list: string[];
  param: string;
  stopsOnFailure: boolean;
}

/** A list in the file, a sheet on the site, or a sheet that the task `maker` produces. */
export type Table = 'list' | 'sheet' | 'made';

export const MAKER = 'maker';
export const LIMITS = { mutex: 1, pair: 2 };
export const MAX_RETRIES = 2;
export const INPUT = 'input.txt';
export const AWAITED_FILE = 'arrives.txt';

export interface TaskSpec {
  name: string;
  each?: Table;
  needs: NeedSpec[];
  /** A checkpoint has none. */
  program?: Program;
  isOff?: boolean;
  retries?: number;
  retryWaitSeconds?: number;
  deadlineSeconds?: number;
  pack?: number;
  usesParam?: boolean;
  hasInput?: boolean;
  /** It takes a list of that task's outputs. */
  gathers?: string;
}

/** `event` is `ready`, and `meter` is `step >= 2`. */
export type TaskNeed = { task: string; until: 'done' | 'ended' | 'event' | 'meter' | 'started' };
export type NeedSpec = TaskNeed | { any: NeedSpec[] } | { atSeconds: number } | { file: string };

/** What a script does. Two are the same script only if they are the same object. */
export interface Program {
  failureRate: number;
  limit?: keyof typeof LIMITS;
  signals?: boolean;
  waitsFor?: TaskNeed;
  /** Gives the tasks of each of its `hw add` calls. */
  adds?: (node: string) => TaskSpec[][];
}
