import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { Account } from '../../agent/executors/cluster/scheduler.ts';
import type { Launch } from '../../shared/protocol/orders.ts';
import type { Ending } from '../../shared/protocol/reports.ts';
import { type Fate, World } from './world.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const HOUR_MS = 3_600_000;

async function queued(launch: Partial<Launch> = {}, count = 1): Promise<{ world: World; fate: Fate }> {
  const world = new World();
  const [fate] = world.offer(count, launch);
  await world.pass(0);
  return { world, fate: fate as Fate };
}

async function running(launch: Partial<Launch> = {}, count = 1) {
  const { world } = await queued(launch, count);
  return { world, fate: world.start('1.1') };
}

test('one listing a round serves all runs, and rounds grow rare', async () => {
  const world = new World();
  for (const run of ['a', 'b', 'c']) world.offer(10, {}, `/spool/${run}`);
  await world.pass(3000);
  expect(world.listings).toBe(3);

  await world.pass(HOUR_MS);
  expect(world.listings).toBeLessThan(140);
});

test('an idle executor leaves the scheduler alone', async () => {
  const { world } = await queued();
  world.run('1.1');
  await world.pass(HOUR_MS);

  expect(world.listings).toBe(1);
  expect(vi.getTimerCount()).toBe(0);
});

test('failed listings, and a few empty ones, change nothing', async () => {
  const { world } = await running({}, 2);
  const list = vi.spyOn(world.scheduler, 'list').mockRejectedValue(new Error('commlib error'));
  await world.pass(HOUR_MS);
  expect(world.executor.trouble()).toBe('The scheduler cannot be reached: commlib error');

  list.mockReset().mockResolvedValueOnce([]).mockResolvedValueOnce([]);
  await world.pass(HOUR_MS);
  list.mockResolvedValueOnce([]).mockResolvedValueOnce([]);
  await world.pass(HOUR_MS);
  expect(world.executor.trouble()).toBeUndefined();
  expect(world.fates.map(({ isOver }) => isOver)).toEqual([undefined, undefined]);
  expect(world.requests).toHaveLength(1);
});

test.each([
  ['exit line', running],
  ['whole status file', queued],
])('a good job whose %s shows 90 s late succeeds', async (_, begin) => {
  const { world, fate } = await begin();
  Object.assign(fate, { isHidden: true, claim: '1.1', hasExited: true });
  world.queue.clear();
  await world.pass(90_000);
  fate.isHidden = false;
  await world.pass(HOUR_MS);

  expect([fate.isOver, fate.failure, world.requests.length]).toEqual([true, undefined, 1]);
});

test('a job that was wrongly missed before an outage, and ended in it, still gets the whole grace period', async () => {
  const { world, fate } = await running();
  const list = vi.spyOn(world.scheduler, 'list').mockResolvedValueOnce([]).mockRejectedValue(new Error('down'));
  await world.pass(HOUR_MS);
  Object.assign(fate, { isHidden: true, hasExited: true });
  world.queue.clear();
  list.mockReset();
  await world.pass(110_000);
  fate.isHidden = false;
  await world.pass(HOUR_MS);

  expect([fate.isOver, fate.failure]).toEqual([true, undefined]);
});

const usage = (wallMs: number, peakMemoryMb?: number) => ({ wallMs, peakMemoryMb });

test.each<[Account | undefined, Partial<Launch>, string, string]>([
  [{ end: 'memory', text: '' }, { memoryMb: 100 }, 'memory', 'out of memory (100 MB): the scheduler ended job 1.1'],
  [{ end: 'time', text: '' }, { timeSeconds: 60 }, 'time', 'time limit reached (60 s): the scheduler ended job 1.1'],
  [{ end: 'limit', text: '', usage: usage(61_000) }, { memoryMb: 100, timeSeconds: 60 }, 'time', 'time limit'],
  [{ end: 'limit', text: '', usage: usage(5000) }, { memoryMb: 100, timeSeconds: 60 }, 'memory', 'out of memory'],
  [{ end: 'limit', text: '', usage: usage(5000, 130) }, { memoryMb: 100 }, 'memory', 'out of memory'],
  [{ end: 'limit', text: '', usage: usage(HOUR_MS, 20) }, { memoryMb: 100 }, 'time', 'time limit'],
  [{ end: 'killed', text: '' }, {}, 'deleted', 'job 1.1 was deleted or killed from outside'],
  [{ end: 'failed', text: 'NODE_FAIL' }, {}, 'lost', 'lost: job 1.1 has gone and left no exit code (NODE_FAIL)'],
  [undefined, {}, 'lost', 'lost: job 1.1 has gone and left no exit code'],
])('a job that vanishes with the record %j, having asked for %j, ends as %s', async (account, launch, kind, cause) => {
  const { world, fate } = await running(launch);
  world.queue.clear();
  if (account) world.accounts.set('1.1', account);
  await world.pass(world.site.graceMs);
  expect(fate.isOver).toBeUndefined();

  await world.pass(world.site.pollMaxMs + 1000);
  expect(fate.failure).toEqual({ kind, cause: expect.stringContaining(cause) });
  expect(fate.usage).toEqual(account?.usage);
});

test('accounting that hangs holds up no other launch', async () => {
  const { world } = await running();
  world.scheduler.account = () => new Promise(() => {});
  world.queue.clear();
  await world.pass(HOUR_MS);
  const [later] = world.offer(1);
  await world.pass(1000);

  expect(later?.submitted).toEqual(['2.1']);
});

test('agents that each live for one round come to the same verdict', async () => {
  const { world, fate } = await running();
  world.queue.clear();
  const verdicts = [];
  for (let minute = 0; minute < 5; minute++) {
    await world.restart(61_000);
    await world.executor.round();
    await world.executor.stop();
    verdicts.push(fate.failure?.kind);
  }

  // Three listings, and then two minutes of grace.
  expect(verdicts).toEqual([undefined, undefined, undefined, undefined, 'lost']);
});

test('a job that vanishes before its claim never started, and its own output says why', async () => {
  const { world, fate } = await queued();
  world.files.write('/spool/run/jobs/task.hw-1.log', 'Illegal variable name.\n');
  world.queue.clear();
  await world.pass(HOUR_MS);

  expect(fate.failure).toEqual({
    kind: 'never-started',
    cause: 'never started: job 1.1 ended before it ran the command',
    stderr: 'Illegal variable name.',
  });
});

test("a job that is cancelled before its claim, as by a node's failed prolog, keeps its output too", async () => {
  const { world, fate } = await queued();
  world.files.write('/spool/run/jobs/task.hw-1.log', 'Error running slurm prolog: 1\n');
  Object.assign(world.job('1.1'), { state: 'ended', account: { end: 'deleted', text: 'CANCELLED' } });
  await world.pass(HOUR_MS);

  expect(fate.failure).toEqual({
    kind: 'deleted',
    cause: 'job 1.1 was deleted before it started',
    stderr: 'Error running slurm prolog: 1',
  });
});

test('a stuck job is deleted and submitted again, a bounded number of times', async () => {
  const { world, fate } = await queued();
  world.scheduler.reason = async () => "can't chdir to /data";
  for (let second = 0; second < 300; second++) {
    for (const job of world.queue.values()) Object.assign(job, { state: 'stuck', detail: 'Eqw' });
    await world.pass(1000);
    expect(fate.delays[0]).toBe("stuck in Eqw: can't chdir to /data; it will be submitted again");
  }

  expect(world.deleted).toEqual(['1.1', '2.1', '3.1', '4.1']);
  expect(fate.failure).toEqual({ kind: 'stuck', cause: "stuck in Eqw: can't chdir to /data" });
});

test('when a pack is killed, only its unstarted members get a new job', async () => {
  const { world, fate } = await running({ placement: { pack: 5 } }, 10);
  world.exit(fate);
  const midway = world.start('1.1');
  world.queue.delete('1.1');
  await world.pass(HOUR_MS);

  expect(midway.failure?.kind).toBe('lost');
  expect(world.requests).toHaveLength(2);
  expect(world.job('2.1').launches).toEqual([2, 3, 4]);
});

test('a try is lost once its requeued job has gone on to the next of the pack', async () => {
  const { world, fate } = await running({ placement: { pack: 2 } }, 2);
  const next = world.start('1.1');
  await world.pass(HOUR_MS);

  expect([fate.failure?.kind, next.isOver]).toEqual(['lost', undefined]);
});

test.each(['left alone', 'killed'])('a lost try of a pack is lost again if it is reopened and %s', async (fortune) => {
  const { world, fate } = await running({ placement: { pack: 2 } }, 2);
  const next = world.start('1.1');
  await world.pass(HOUR_MS);
  world.reopen(fate);
  if (fortune === 'killed') world.executor.kill(world.ticket(fate));
  await world.pass(HOUR_MS);

  expect([fate.failure?.kind, next.isOver, world.deleted]).toEqual(['lost', undefined, []]);
});

test('a job that found its launch started by another does not count against max_jobs once it has gone', async () => {
  const world = new World({ maxJobs: 1 });
  const [first, second] = world.offer(2, { placement: { pack: 2 } });
  await world.pass(10_000);
  world.executor.lend(world.ticket(world.start('1.1')));
  await world.pass(10_000);
  world.exit(first as Fate);
  world.executor.lend(world.ticket(world.start('1.1')));
  world.queue.delete('2.1');

  const [awaited] = world.offer(1);
  await world.pass(HOUR_MS);

  expect([second?.claim, awaited?.submitted]).toEqual(['1.1', ['3.1']]);
});

test('a kill within a pack first withdraws the tries that the job would go on to', async () => {
  const { world, fate } = await running({ placement: { pack: 2 } }, 2);
  let wasOver: boolean | undefined;
  vi.spyOn(world.scheduler, 'delete').mockImplementationOnce(async () => {
    wasOver = world.fates[1]?.isOver;
  });
  world.executor.kill(world.ticket(fate));
  await world.pass(10_000);

  expect([wasOver, world.fates[1]?.failure, world.deleted]).toEqual([true, undefined, ['1.1']]);
});

test('a kill deletes its element alone, and is repeated until it works', async () => {
  const { world, fate } = await running({}, 2);
  world.start('1.2');
  vi.spyOn(world.scheduler, 'delete').mockResolvedValueOnce();
  world.executor.kill(world.ticket(fate));
  await world.pass(10_000);

  expect([world.deleted, fate.isOver]).toEqual([['1.1'], true]);
});

test("a long wait gets the scheduler's reason, which is asked for ever more seldom", async () => {
  const { world, fate } = await queued({}, 100);
  const reason = vi.spyOn(world.scheduler, 'reason').mockResolvedValue('only offers 0 slots');
  await world.pass(HOUR_MS);

  expect(fate.delays).toEqual(['only offers 0 slots']);
  expect(reason.mock.calls.length).toBeLessThan(7);
});

const signalled: Ending = {
  exitCode: 143,
  failure: { kind: 'signal', cause: 'killed by SIGTERM', stderr: 'last words' },
};

test('accounting that comes 15 s late explains a signal', async () => {
  const { world, fate } = await running({ timeSeconds: 60 });
  const ending = world.executor.explain(world.ticket(fate), signalled);
  world.queue.clear();
  await world.pass(15_000);
  world.accounts.set('1.1', { end: 'time', text: '', usage: { peakMemoryMb: 7 } });
  await world.pass(15_000);

  expect(await ending).toMatchObject({ failure: { kind: 'time', stderr: 'last words' }, usage: { peakMemoryMb: 7 } });
});

test('without accounting, a signal stays a signal', async () => {
  const { world, fate } = await running();
  world.scheduler.account = () => Promise.reject(new Error('no accounting'));
  const ending = world.executor.explain(world.ticket(fate), signalled);
  world.queue.clear();
  await world.pass(30_000);

  expect((await ending).failure).toEqual(signalled.failure);
});

test.each([
  [{ memoryMb: 200 }, 'std::bad_alloc', 'memory'],
  [{ memoryMb: 200 }, 'no such file', 'exit'],
  [{}, 'std::bad_alloc', 'exit'],
])('an exit under %j with the words %s needs no scheduler to be called %s', async (launch, stderr, kind) => {
  const { world, fate } = await running(launch);
  const failure = { kind: 'exit', cause: 'exit code 1', stderr } as const;

  expect((await world.executor.explain(world.ticket(fate), { exitCode: 1, failure })).failure?.kind).toBe(kind);
});

test('a job that gets stuck while its claim is still empty is deleted, and its try ends', async () => {
  const { world, fate } = await running();
  Object.assign(world.ticket(fate).claim ?? {}, { job: '' });
  world.job('1.1').state = 'stuck';
  await world.pass(HOUR_MS);

  expect([world.deleted, fate.failure?.kind]).toEqual([['1.1'], 'lost']);
});

test('a successor frees the rest of a pack whose running try is in hw wait', async () => {
  const { world, fate } = await running({ placement: { pack: 2 } }, 2);
  await world.restart();
  world.executor.lend(world.ticket(fate));
  await world.pass(1000);

  expect(world.job('2.1').launches).toEqual([1]);
});
