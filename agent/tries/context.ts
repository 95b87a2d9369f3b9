import type { ExecutorName, Launch, RunRef } from '../../shared/protocol/orders.ts';
import type { Report } from '../../shared/protocol/reports.ts';
import type { Task } from '../../shared/workflow/workflow.ts';
import type { Executor } from '../executors/executor.ts';
import type { Setting } from '../spool/record.ts';
import type { Site } from '../world.ts';

/** What a try needs of its run. */
export interface RunContext {
  readonly site: Site;
  readonly run: RunRef;
  readonly folder: string;
  readonly setting: Setting;
  mayStart(): boolean;
  /** Calls back at once if that executor is loaded, as those that the run now uses are. */
  withExecutor(name: ExecutorName, use: (executor: Executor) => void): void;
  report(report: Report): void;
  /** Reports a launch's last word, and forgets it. */
  close(launch: Launch, report: Report): void;
  noteAddition(launch: number, ask: string, tasks: Task[]): void;
  /** Work that a full round waits for. */
  track(work: Promise<void>): void;
  /** Does some filesystem work now, and again later for as long as it throws. */
  insist(doing: string, work: () => void): void;
}
