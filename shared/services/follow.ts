import { sleep, systemClock } from '../clock.ts';
import { unknownRun } from '../run/decide/denial.ts';
import { type Commit, hasEnded } from '../run/events.ts';
import type { Backend } from './backend.ts';

/** The commits after that sequence number, as they come, until the log's last one ends an attempt. */
export async function* follow(
  { log, pollMs }: Pick<Backend, 'log' | 'pollMs'>,
  runId: string,
  after: number,
  signal?: AbortSignal,
): AsyncIterable<Commit[]> {
  let last = await log.last(runId);
  if (!last) throw unknownRun(runId);
  let sequence = after;
  while (!signal?.aborted) {
    for await (const commits of log.read(runId, sequence)) {
      last = commits.at(-1) ?? last;
      sequence = last.sequence;
      yield commits;
    }
    if (sequence >= last.sequence && hasEnded(last.summary.status)) return;
    await sleep(systemClock, pollMs);
  }
}
