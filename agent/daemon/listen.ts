import { setTimeout as pause } from 'node:timers/promises';
import { describeError } from '../../shared/aws/errors.ts';
import type { ToSite } from '../../shared/protocol/orders.ts';
import type { Link } from './link.ts';

export interface Listening {
  link: Link;
  waitSeconds: number;
  take(message: ToSite): void;
  /** Called after each poll that worked, with the number of messages that it brought. */
  onPoll(count: number): void;
  /** Called when the queue answers again, before any message is taken. */
  onReturn(): void;
  warn(message: string): void;
}

const MAX_PAUSE_MS = 30_000;

/** Polls for orders until the signal, through any outage. */
export async function listen(listening: Listening, signal: AbortSignal): Promise<void> {
  const { link, waitSeconds, take, onPoll, onReturn, warn } = listening;
  let outage: { cause: string; failures: number } | undefined;
  const endOutage = () => {
    if (!outage) return;
    outage = undefined;
    warn('Orders are coming through again.');
    onReturn();
  };
  while (!signal.aborted) {
    try {
      // An empty long poll would take its whole wait to show that an outage is over.
      const count = await link.receive(
        outage ? 0 : waitSeconds,
        (message) => {
          endOutage();
          take(message);
        },
        signal,
      );
      endOutage();
      onPoll(count);
    } catch (error) {
      if (signal.aborted) return;
      const cause = describeError(error);
      if (cause !== outage?.cause) warn(`Cannot get orders: ${cause}. Jobs go on. Trying again.`);
      outage = { cause, failures: (outage?.failures ?? 0) + 1 };
      await backOff(outage.failures, signal);
    }
  }
}

/** Waits longer the more failures there have been, and no longer than the signal allows. */
export async function backOff(failures: number, signal: AbortSignal): Promise<void> {
  const delayMs = Math.min(100 * 2 ** failures, MAX_PAUSE_MS) * (0.5 + Math.random() / 2);
  await rest(delayMs, signal);
}

export async function rest(delayMs: number, signal: AbortSignal): Promise<void> {
  await Promise.allSettled([pause(delayMs, undefined, { signal })]);
}
