import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import type { Ending } from '../../shared/protocol/reports.ts';
import { type Fate, World } from './world.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const HOUR_MS = 3_600_000;

/** Each of these puts a job in the queue under the id 1. */
const successors: [string, (world: World) => Promise<unknown>][] = [
  ["another program's job", async (world) => world.queue.set('1.1', foreignJob('other'))],
  ['a job whose name is no file name', async (world) => world.queue.set('1.1', foreignJob('../jobs/task.hw-1'))],
  ["another agent's job", async (world) => world.queue.set('1.1', foreignJob('task.hw-9'))],
  ["another run's job", (world) => submitAsFirst(world, '/spool/other')],
  ["another task's job", (world) => submitAsFirst(world, '/spool/run')],
];

describe.each(successors)('the scheduler forgets a running job, and gives its id to %s', (_, succeed) => {
  async function forgotten() {
    const world = new World();
    world.offer(1);
    await world.pass(0);
    const fate = world.start('1.1');
    world.queue.clear();
    await succeed(world);
    return { world, fate };
  }

  test('the try does not wait for that job', async () => {
    const { world, fate } = await forgotten();
    await world.pass(HOUR_MS);

    expect(fate.failure?.kind).toBe('lost');
  });

  test('a kill of the try does not delete that job', async () => {
    const { world, fate } = await forgotten();
    world.executor.kill(world.ticket(fate));
    await world.pass(HOUR_MS);

    expect([fate.isOver, world.deleted]).toEqual([true, []]);
  });

  test("that job's ending does not explain the try's", async () => {
    const { world, fate } = await forgotten();
    const killed: Ending = { exitCode: 137, failure: { kind: 'signal', cause: 'killed by SIGKILL' } };
    Object.assign(world.job('1.1'), { state: 'ended', account: { end: 'memory', text: 'OUT_OF_MEMORY' } });
    const ending = world.executor.explain(world.ticket(fate), killed);
    await world.pass(HOUR_MS);

    expect((await ending).failure).toEqual(killed.failure);
  });
});

test('a try that an earlier submit started is still followed and killed, by a successor too', async () => {
  const world = new World();
  const list = vi.spyOn(world.scheduler, 'list').mockResolvedValue([]);
  vi.spyOn(world.scheduler, 'submit').mockImplementationOnce(async (request) => {
    world.accept(request);
    return { kind: 'unknown', text: 'timed out' };
  });
  const [fate] = world.offer(1) as [Fate];
  await world.pass(10_000);
  list.mockRestore();
  world.start('1.1');
  world.queue.delete('2.1');
  await world.restart();
  await world.pass(HOUR_MS);
  expect([fate.submitted[0], fate.isOver]).toEqual(['2.1', undefined]);

  world.executor.kill(world.ticket(fate));
  await world.pass(HOUR_MS);
  expect([fate.isOver, world.deleted]).toEqual([true, ['1.1']]);
});

function foreignJob(name: string) {
  return { id: '1', name, indexes: [1], state: 'running' as const, detail: 'r', launches: [] };
}

async function submitAsFirst(world: World, folder: string): Promise<void> {
  world.requests.length = 0;
  world.offer(1, {}, folder);
  await world.pass(1000);
}
