import { sleep, systemClock } from '../clock.ts';
import { unknownRun } from '../run/decide/denial.ts';
import { type Commit, hasEnded } from '../run/events.ts';
import type { Backend } from './backend.ts';

const OUTAGE_POLL_MS = 2000;

/** The commits after that sequence number, as they come, until the log's last one ends an attempt. */
export async function* follow(
  { log, pollMs, onOutage }: Pick<Backend, 'log' | 'pollMs' | 'onOutage'>,
  runId: string,
  after: number,
  signal?: AbortSignal,
): AsyncIterable<Commit[]> {
  let last = await log.last(runId);
  if (!last) throw unknownRun(runId);
  let sequence = after;
  let isOut = false;
  while (!signal?.aborted) {
    try {
      for await (const commits of log.read(runId, sequence)) {
        last = commits.at(-1) ?? last;
        sequence = last.sequence;
        yield commits;
      }
      isOut = false;
    } catch (error) {
      if (!onOutage) throw error;
      if (!isOut) onOutage(error);
      isOut = true;
    }
    if (!isOut && sequence >= last.sequence && hasEnded(last.summary.status)) return;
    await sleep(systemClock, isOut ? OUTAGE_POLL_MS : pollMs);
  }
}
