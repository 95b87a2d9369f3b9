import { expect, test } from 'vitest';
import { localCapacity } from '../../agent/capacity.ts';
import type { Launch } from '../../shared/protocol/orders.ts';
import { awaiting, TestSite, until } from './site.ts';

async function startOrder(site: TestSite, all: Partial<Launch>[]): Promise<string[]> {
  const launches = all.map((fields) => site.define('echo "$HEADWATER_NODE" >> order', fields));
  site.order({ launches });
  await until(() => launches.every((launch) => site.of(launch.id, 'ended').length > 0));
  return site.read('order').trim().split('\n');
}

test('higher priorities start first, and equal ones in the order given', async () => {
  const priorities = { low: -1, a: 0, high: 5, b: 0 };
  const launches = Object.entries(priorities).map(([node, priority]) => ({ node, placement: { priority } }));
  expect(await startOrder(new TestSite({ cores: 1 }), launches)).toEqual(['high', 'a', 'b', 'low']);
});

test.each([{ cpus: 2 }, { memoryMb: 40 }])('tries of %j run only two at a time in 5 cores and 100 MB', async (size) => {
  const site = new TestSite({ cores: 5, config: { memoryMb: 100 } });
  site.order({ launches: [1, 2, 3].map(() => site.define(awaiting('go'), size)) });
  await site.agent.quiet();
  await site.heard(2, 'started');
  expect(site.of(3, 'started')).toEqual([]);
  site.put('go');
  await site.heard(3, 'ended');
});

test('small tries pass a big one that waits, but cannot starve it', async () => {
  const site = new TestSite({ cores: 2 });
  await site.heard(site.launch(`${awaiting('go')}; echo holder >> order`), 'started');
  const order = startOrder(site, [{ node: 'big', cpus: 2 }, ...Array.from({ length: 4 }, () => ({ node: 'small' }))]);
  await site.heard(4, 'ended');
  await site.agent.quiet();
  site.put('go');
  expect(await order).toEqual(['small', 'small', 'holder', 'big', 'small', 'small']);
});

test('a try that could never fit is refused, with the remedy', async () => {
  const { failure } = await new TestSite({ cores: 2 }).run('true', { cpus: 8 });
  expect(failure).toMatchObject({ kind: 'refused', cause: expect.stringMatching(/8 cpus.*only 2.*-j 8/) });
});

test('capacity comes from the flag, then the site file, then the host', () => {
  expect(localCapacity({ cores: 3, memoryMb: 5 }, 7)).toEqual({ cores: 7, memoryMb: 5 });
  expect(localCapacity({ cores: 3 }).cores).toBe(3);
  expect(Object.values(localCapacity({})).every((amount) => Number.isInteger(amount) && amount > 0)).toBe(true);
});

test('one launcher serves try after try without gathering descriptors', async () => {
  const site = new TestSite({ cores: 1 });
  const count = async (fields: Partial<Launch>) =>
    (await site.run('echo $PPID; hw label a b; ls /proc/$PPID/fd | wc -l', fields)).stdout;
  // The first time limit brings the pipe to the launcher's one guard.
  await count({ timeSeconds: 600 });
  const first = await count({});
  for (const fields of [{ timeSeconds: 600 }, { inputs: { IN: 'absent' } }, {}, {}]) await count(fields);
  expect(await count({})).toBe(first);
});
