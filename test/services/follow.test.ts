import { expect, test } from 'vitest';
import type { Commit } from '../../shared/run/events.ts';
import { follow } from '../../shared/services/follow.ts';
import type { LogReader } from '../../shared/services/ports.ts';

const commits = ['running', 'finished'].map(
  (status, index) => ({ sequence: index + 1, summary: { status } }) as Commit,
);

/** Its first read fails after one page. */
function flakyLog(): LogReader {
  let reads = 0;
  return {
    last: async () => commits[0],
    async *read(_runId, after) {
      yield commits.slice(after, after + 1);
      if (++reads === 1) throw new Error('no route');
    },
  };
}

async function sequencesOf(pages: AsyncIterable<Commit[]>): Promise<number[]> {
  const sequences = [];
  for await (const page of pages) sequences.push(...page.map(({ sequence }) => sequence));
  return sequences;
}

test('a follower waits out an outage, and goes on from where it was', async () => {
  const outages: unknown[] = [];

  const sequences = await sequencesOf(
    follow({ log: flakyLog(), pollMs: 0, onOutage: (error) => outages.push(error) }, 'run', 0),
  );

  expect([sequences, outages]).toEqual([[1, 2], [new Error('no route')]]);
});

test('where there are no outages, a read that fails is an error', async () => {
  await expect(sequencesOf(follow({ log: flakyLog(), pollMs: 0 }, 'run', 0))).rejects.toThrow('no route');
});
