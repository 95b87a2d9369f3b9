import { describe, test } from 'vitest';
import { available } from '../support/requires.ts';
import { awaitFile } from '../support/workspace.ts';
import { onEachScheduler } from './each-scheduler.ts';
import { installForOrdinaryUser, LoginNode, until } from './login-node.ts';
import { gridEngine, slurm } from './schedulers.ts';

installForOrdinaryUser();

const FOREVER = 'sleep 300';
/** The command's shell is a child of the wrapper. */
const KILL_WRAPPER = `kill -9 $PPID; ${FOREVER}`;

function causesOf(node: LoginNode): Record<string, string | undefined> {
  return Object.fromEntries(node.rows('node.failed').map((row) => [row.node_id, row.error]));
}

describe.concurrent('how jobs end', () => {
  onEachScheduler((scheduler) => {
    const { executor } = scheduler;

    test('each way to die has its own cause, and nothing runs twice', async (context) => {
      const node = new LoginNode(scheduler, context);
      const scripts = {
        99: 'exit 99',
        100: 'exit 100',
        crash: 'kill -SEGV $$',
        deleted: FOREVER,
        killed: KILL_WRAPPER,
      };
      const tasks = Object.entries(scripts).map(([name, run]) => [name, { run: `echo ${name} >>ran; ${run}` }]);
      const refused = { run: 'true', options: executor === 'sge' ? ['-l', 'foo=1'] : ['--partition=foo'], retries: 2 };
      const held = { run: 'echo held >>ran', options: [executor === 'sge' ? '-h' : '--hold'] };
      const slow = { run: FOREVER, time: '2s' };
      const run = node.run({ tasks: { ...Object.fromEntries(tasks), refused, held, slow } }, '--keep-going');
      await until(() => node.lines('ran').includes('deleted'));
      await node.execute(node.commands.delete, await node.jobAt('node.running', 'deleted'));
      await node.execute(node.commands.delete, await node.jobAt('node.submit', 'held'));

      const { expect } = context;
      expect((await run).exitCode).toBe(1);
      expect(causesOf(node)).toEqual({
        99: 'exit code 99',
        100: 'exit code 100',
        crash: 'exit code 139 (SIGSEGV)',
        deleted: expect.stringContaining('deleted from outside'),
        held: expect.stringMatching(/^never started: .* deleted|deleted before it started/),
        killed: expect.stringMatching(executor === 'sge' ? /killed from outside/ : /^lost: .*FAILED/),
        refused: expect.stringMatching(/^the scheduler refused the job: .*foo/),
        slow: expect.stringContaining('time limit'),
      });
      expect(node.rows('node.retry')).toEqual([]);
      expect(node.lines('ran').toSorted()).toEqual(Object.keys(scripts).toSorted());
    });

    test('elements retry one by one, and a killed pack repeats only the try that was running', async (context) => {
      const node = new LoginNode(scheduler, context);
      const once = (key: number, fault: string) =>
        `echo "$HEADWATER_NODE" >>ran; if [ "$KEY.$HEADWATER_TRY" = ${key}.1 ]; then ${fault}; fi`;
      const shared = { env: { KEY: '{{ key }}' }, retries: 1 };
      const array = { ...shared, each: { range: [1, 4] }, run: once(3, 'exit 1') };
      const packed = { ...shared, each: { range: [1, 10] }, pack: 5, run: once(7, KILL_WRAPPER) };
      const { exitCode, all } = await node.run({ tasks: { array, packed } });

      const { expect } = context;
      expect(exitCode, all).toBe(0);
      const ran = node.lines('ran');
      expect(new Set(ran).size).toBe(14);
      expect(ran.filter((id, at) => ran.indexOf(id) < at).toSorted()).toEqual(['array[3]', 'packed[7]']);
      const firstJobs = node
        .rows('node.running')
        .filter((row) => /^packed\[[1-7]]/.test(row.node_id ?? '') && row.try === '1');
      expect(new Set(firstJobs.map((row) => row.job_id)).size).toBe(2);
      expect(node.callsOf(node.commands.submit).length).toBeLessThanOrEqual(5);
    });

    test('cancel kills the running job and deletes the queued one, whose wait is explained', async (context) => {
      const node = new LoginNode(scheduler, context);
      const run = node.run({ tasks: { busy: { run: awaitFile('never') }, wide: { run: 'true', cpus: 17 } } });
      const jobs = [await node.jobAt('node.running', 'busy'), await node.jobAt('node.submit', 'wide')];
      await until(async () =>
        /only offers \d+ slots|PartitionConfig/.test((await node.headwater('why', 'r', 'wide')).stdout),
      );
      await node.headwater('cancel', 'r');

      context.expect((await run).exitCode).toBe(1);
      context.expect(node.rows('node.stopped').map((row) => row.node_id)).toContain('busy');
      for (const job of jobs) await until(async () => !(await node.isQueued(job)));
    });
  });

  test.runIf(available(gridEngine.title, gridEngine.isUp()))(
    "Grid Engine's limits and Eqw are told apart",
    async (context) => {
      const node = new LoginNode(gridEngine, context, { poll_min: '300ms' });
      const hog = (megabytes: number) => `perl -e '$x = "a"; $x x= ${megabytes} * 2 ** 20; sleep 300'`;
      const tasks = {
        time: { run: FOREVER, options: ['-l', 'h_rt=2'] },
        one: { run: hog(400), memory: '200M' },
        // Another size, for an array of its own: Grid Engine may stop measuring an element that shares one.
        many: { run: `for _ in 1 2 3 4; do ${hog(90)} & done; wait`, memory: '210M' },
        stuck: { run: 'true', options: ['-i', '/no/such/file'] },
      };
      await node.run({ tasks }, '--keep-going');

      const { expect } = context;
      expect(causesOf(node)).toEqual({
        time: expect.stringMatching(/^time limit reached/),
        one: 'out of memory (200 MB): exit code 1',
        many: expect.stringMatching(/^out of memory \(210 MB\): the scheduler ended job/),
        stuck: expect.stringMatching(/^stuck in Eqw: .*\/no\/such\/file/),
      });
      expect(await node.isQueued(await node.jobAt('node.submit', 'stuck'))).toBe(false);
    },
  );

  // The test cluster has no cgroups, and Slurm's shortest time limit is a minute. So a script changes the last word.
  test.runIf(available(slurm.title, slurm.isUp()))("Slurm's limits are told apart", async (context) => {
    const node = new LoginNode(slurm, context);
    const script = 's/CANCELLED(.*\\|time\\.)/TIMEOUT\\1/; s/COMPLETED(.*\\|memory\\.)/OUT_OF_MEMORY\\1/';
    node.intercept('squeue', `set -o pipefail; real "$@" | sed -E '${script}'`);
    const tasks = { time: { run: `scancel $SLURM_JOB_ID; ${FOREVER}` }, memory: { run: 'kill -9 $$', memory: '50M' } };
    await node.run({ tasks }, '--keep-going');

    context.expect(causesOf(node)).toEqual({
      time: context.expect.stringMatching(/^time limit reached/),
      memory: context.expect.stringMatching(/^out of memory \(50 MB\)/),
    });
  });
});
