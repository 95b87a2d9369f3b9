import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { World } from './world.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const sizesOf = (world: World) => world.requests.map(({ size }) => size);

async function drain(world: World): Promise<number> {
  let mostJobs = 0;
  for (let step = 0; step < 500 && world.fates.some(({ isOver }) => !isOver); step++) {
    await world.pass(1000);
    mostJobs = Math.max(mostJobs, world.queue.size);
    for (const element of [...world.queue.keys()]) world.run(element);
  }
  expect(world.fates.filter(({ hasExited }) => !hasExited)).toEqual([]);
  return mostJobs;
}

test('launches with the same resources share an array, and higher priorities go first', async () => {
  const world = new World();
  world.offer(1000);
  world.offer(2, { cpus: 4 });
  world.offer(3, { placement: { priority: 5 } });
  world.offer(4, {}, '/spool/other');
  await world.pass(0);

  expect(sizesOf(world)).toEqual([3, 1000, 2, 4]);
  expect(world.fates[6]?.submitted).toEqual(['2.7']);
});

test('elements count toward the cap on jobs in flight', async () => {
  const world = new World({ maxJobs: 400 });
  world.offer(1000);

  expect(await drain(world)).toBe(400);
  expect(sizesOf(world)).toEqual([400, 400, 200]);
  expect(world.fates[999]?.delays).toEqual(['the site allows 400 jobs at once (max_jobs)']);
});

test('a try in hw wait leaves room under the cap, and gives up the rest of its pack', async () => {
  const world = new World({ maxJobs: 1 });
  const [, second] = world.offer(2, { placement: { pack: 2 } });
  await world.pass(0);
  world.executor.lend(world.ticket(world.start('1.1')));
  await world.pass(1000);

  expect(second?.submitted).toEqual(['1.1', '2.1']);
});

test('a pack asks for the cpus and memory of one try, and the time of all', async () => {
  const world = new World();
  world.offer(200, { cpus: 2, memoryMb: 500, timeSeconds: 10, placement: { pack: 50 } });
  await world.pass(0);

  expect(world.requests).toMatchObject([{ size: 4, cpus: 2, memoryMb: 500, timeSeconds: 500 }]);
});

test('arrays shrink to a limit on their size and on jobs per user, and nothing fails', async () => {
  const world = new World({ arraySize: 2500 });
  world.scheduler.submit = async (request) => {
    if (request.size > 1000) return { kind: 'too-large', text: 'Invalid job array specification' };
    return world.queue.size + request.size > 100 ? { kind: 'full', text: 'MaxSubmitJob' } : world.accept(request);
  };
  world.offer(2500);

  expect(await drain(world)).toBeGreaterThan(50);
  expect(world.fates.at(-1)?.delays).toEqual(['the queue is full: MaxSubmitJob']);
});

test('a queue that is full of other work is waited for, and then gets a whole array', async () => {
  const world = new World();
  const submit = vi.spyOn(world.scheduler, 'submit').mockResolvedValue({ kind: 'full', text: 'only 2 jobs' });
  world.offer(100);
  await world.pass(3_600_000);
  expect(submit.mock.calls.length).toBeLessThan(1500);
  submit.mockRestore();

  await drain(world);
  expect(sizesOf(world)).toEqual([100]);
});

test("a refusal fails its launches at once, in the scheduler's words, and no others", async () => {
  const world = new World();
  world.scheduler.submit = async (request) =>
    request.cpus > 1 ? { kind: 'refused', text: 'no such parallel environment' } : world.accept(request);
  const [wide, narrow] = [...world.offer(1, { cpus: 4 }), ...world.offer(1)];
  await world.pass(0);

  expect(wide?.failure).toEqual({
    kind: 'refused',
    cause: 'the scheduler refused the job: no such parallel environment',
  });
  expect(narrow?.submitted).toEqual(['1.1']);
});

test('an error from a scheduler that cannot be listed either is no refusal', async () => {
  const world = new World();
  vi.spyOn(world.scheduler, 'submit').mockResolvedValueOnce({ kind: 'refused', text: 'words new to us' });
  vi.spyOn(world.scheduler, 'list').mockRejectedValueOnce(new Error('down'));
  world.offer(1);

  await drain(world);
});

test.each(['unknown', 'refused'] as const)(
  'a job that exists after a submit that seemed %s is found by name',
  async (kind) => {
    const world = new World();
    world.scheduler.submit = async (request) => world.accept(request) && { kind, text: 'timed out' };
    const [fate] = world.offer(1);
    await world.pass(600_000);

    expect(sizesOf(world)).toEqual([1]);
    expect(fate).toMatchObject({ submitted: ['1.1'] });
    expect(fate?.failure).toBeUndefined();
  },
);

test('a submit of unknown outcome that left no job is repeated', async () => {
  const world = new World();
  vi.spyOn(world.scheduler, 'submit').mockResolvedValueOnce({ kind: 'unknown', text: 'timed out' });
  world.offer(3);

  await drain(world);
  expect(sizesOf(world)).toEqual([3]);
});

test('a successor finds the job of an agent that was killed inside qsub', async () => {
  const world = new World();
  vi.spyOn(world.scheduler, 'submit').mockImplementationOnce((request) => new Promise(() => world.accept(request)));
  const [fate] = world.offer(1);
  await world.pass(0);
  await world.restart();
  await world.pass(600_000);

  expect(sizesOf(world)).toEqual([1]);
  expect(fate?.submitted).toEqual(['1.1']);
});

test("a successor counts its predecessor's jobs toward the cap", async () => {
  const world = new World({ maxJobs: 3 });
  world.offer(5);
  await world.pass(0);
  await world.restart();
  await world.pass(60_000);
  expect(sizesOf(world)).toEqual([3]);

  expect(await drain(world)).toBe(3);
});

test('nothing is submitted while the lease is in doubt', async () => {
  const world = new World();
  world.mayStart = false;
  world.offer(1);
  await world.pass(60_000);
  expect(world.requests).toEqual([]);

  world.mayStart = true;
  await drain(world);
});

test('a full disk delays a submit', async () => {
  const world = new World();
  const write = vi.spyOn(world.files, 'write').mockImplementation(() => {
    throw new Error('ENOSPC');
  });
  world.offer(2);
  await world.pass(5000);
  expect(world.executor.trouble()).toBe('ENOSPC');
  write.mockRestore();

  await drain(world);
  expect(sizesOf(world)).toEqual([2]);
});

test("a withdrawn launch's queued job is deleted, even by a stop, and its neighbours are not", async () => {
  const world = new World();
  const [first, second] = world.offer(3);
  await world.pass(0);
  if (first) world.withdraw(first);
  await world.pass(1000);
  expect(world.deleted).toEqual(['1.1']);

  if (second) world.withdraw(second);
  await world.executor.stop();
  expect([...world.queue.keys()]).toEqual(['1.3']);
});

test("no copy of the agent's environment outlasts its jobs", async () => {
  const world = new World();
  world.offer(2);
  await drain(world);
  await world.executor.stop();

  expect(world.files.list('/spool/run/jobs').toSorted()).toEqual(['job.sh', 'task.hw-1.manifest']);
});

test.each([
  [['1st[a/b:c]'], '_1st.hw-1'],
  [['forecast.post[012]', 'forecast.post[015]'], 'forecast.post.hw-1'],
  [['align[S1]', 'merge', 'call'], 'align+2.hw-1'],
  [['x'.repeat(200)], `${'x'.repeat(40)}.hw-1`],
])('the job of %j has a legal name', async (nodes, name) => {
  const world = new World();
  for (const node of nodes) world.offer(1, { node });
  await world.pass(0);

  expect(world.requests).toMatchObject([{ name }]);
});

test("launches that another scheduler's agent queued are submitted here, since the claim picks one job", async () => {
  const world = new World();
  const [fate] = world.offer(1);
  await world.pass(0);
  world.queue.clear();
  Object.assign(world.scheduler, { name: 'slurm' });
  await world.restart();
  await world.pass(0);

  expect(fate?.submitted).toEqual(['1.1', '2.1']);
});
