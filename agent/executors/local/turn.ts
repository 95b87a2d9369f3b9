import type { Ticket } from '../executor.ts';

/**
 * The launches that one launcher is given at once, to run one after another in one slot. Hearing from a launcher costs
 * the agent more than a very short task does, so while tasks are that short, it hears once for many.
 *
 * The launcher starts no follower after a failure, or once `TURN_MS` have passed. So one long task holds nothing up,
 * and priorities and stops are at most that much late.
 */
export interface Turn {
  /** All ask for the same cores and memory. Only the first is sure to be tried. */
  readonly tickets: [Ticket, ...Ticket[]];
  readonly sinceMs: number;
  /** The agent has taken back the followers that had not started. */
  isCut?: true;
}

export const TURN_MS = 30;
const MAX_TURN = 32;

/** Each record follows a word of its own: the time in microseconds after which to skip it, and `+` if more follow. */
export function recordsOf({ tickets }: Turn, nowUs: number): string {
  const untilUs = nowUs + TURN_MS * 1000;
  return tickets
    .map((ticket, index) => `${index === 0 ? '' : untilUs}${index < tickets.length - 1 ? '+' : '.'} ${ticket.record()}`)
    .join('');
}

/** As many as would have filled two thirds of the time, by how the last turn went. It at most doubles. */
export function nextTurnLength(ran: number, tookMs: number): number {
  return Math.max(1, Math.min(MAX_TURN, 2 * ran, Math.floor((ran * TURN_MS) / (1.5 * tookMs))));
}
