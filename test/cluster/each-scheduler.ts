import { describe } from 'vitest';
import { available } from '../support/requires.ts';
import { type RealScheduler, realSchedulers } from './schedulers.ts';

/** Declares the same tests for each scheduler. Those of one that is not up are skipped: a suite with no tests would fail. */
export function onEachScheduler(declare: (scheduler: RealScheduler) => void): void {
  for (const scheduler of realSchedulers) {
    describe.runIf(available(scheduler.title, scheduler.isUp()))(scheduler.title, () => declare(scheduler));
  }
}
