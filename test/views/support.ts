import { type Commit, FORMAT, type RunEvent } from '../../shared/run/events.ts';

export const START_US = Date.UTC(2027, 0, 2, 3, 4, 5) * 1000;

export function commitOf(events: RunEvent[]): Commit {
  return {
    format: FORMAT,
    sequence: 1,
    atUs: START_US,
    events,
    summary: {
      run: { id: 'demo', uid: 'uid' },
      site: 'here',
      workflow: 'suite',
      status: 'running',
      attempt: 1,
      attemptSequence: 1,
      startedUs: START_US,
      counts: {},
      orders: 0,
      heard: { session: 0, batch: 0 },
    },
  };
}
