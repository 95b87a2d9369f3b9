import { readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { execa } from 'execa';
import { describe, test } from 'vitest';
import { isAlive } from '../support/processes.ts';
import { available } from '../support/requires.ts';
import { awaitFile } from '../support/workspace.ts';
import { onEachScheduler } from './each-scheduler.ts';
import { installForOrdinaryUser, LoginNode, until } from './login-node.ts';
import { type RealScheduler, slurm } from './schedulers.ts';

installForOrdinaryUser();

const MARK = 'echo "$HEADWATER_NODE" >>ran';
const isRoot = process.getuid?.() === 0;

function masterOf({ executor, env }: RealScheduler): number {
  const file =
    executor === 'sge'
      ? `${env.SGE_ROOT}/${env.SGE_CELL}/qmaster.pid`
      : `${dirname(env.SLURM_CONF ?? '')}/slurmctld.pid`;
  return Number(readFileSync(file, 'utf8'));
}

async function restart({ script }: RealScheduler): Promise<void> {
  await execa('bash', [script, 'up']);
}

async function stop(scheduler: RealScheduler, signal: NodeJS.Signals): Promise<void> {
  const master = masterOf(scheduler);
  process.kill(master, signal);
  await until(() => !isAlive(master));
}

describe.runIf(available('root', isRoot)).concurrent("the scheduler's master", { timeout: 240_000 }, () => {
  onEachScheduler((scheduler) => {
    test('freezing it and stopping it in mid-run change no result', async (context) => {
      const node = new LoginNode(scheduler, context, { command_timeout: '2s', grace: '1s', poll_max: '1s' });
      const master = masterOf(scheduler);
      const tasks = {
        throughout: { run: `${MARK}; ${awaitFile('back')}` },
        frozen: { run: `${MARK}; ${awaitFile('frozen')}` },
        thawed: { needs: ['frozen'], run: `${MARK}; ${awaitFile('stopped')}` },
        restarted: { needs: ['thawed'], run: MARK },
      };
      const run = node.run({ tasks });
      await node.jobAt('node.running', 'throughout');
      await node.jobAt('node.running', 'frozen');

      // In each outage a job ends, its dependant wants submitting, and more listings fail than a loss would need.
      const sitOut = async (outage: string, ending: string) => {
        const listings = node.callsOf(node.commands.list).length;
        node.write(outage, '');
        await node.jobAt('node.completed', ending);
        await until(() => node.callsOf(node.commands.list).length > listings + 3);
      };
      process.kill(master, 'SIGSTOP');
      await sitOut('frozen', 'frozen').finally(() => process.kill(master, 'SIGCONT'));
      await node.jobAt('node.running', 'thawed');
      // Slurm saves its jobs up to 5 s late, so killed outright it could forget the one that has just started.
      await stop(scheduler, scheduler === slurm ? 'SIGTERM' : 'SIGKILL');
      await sitOut('stopped', 'thawed').finally(() => restart(scheduler));
      await node.jobAt('node.completed', 'restarted');
      node.write('back', '');

      const { exitCode, all } = await run;
      context.expect(exitCode, all).toBe(0);
      context.expect(node.lines('ran').toSorted()).toEqual(Object.keys(tasks).toSorted());
      context.expect([...node.rows('node.failed'), ...node.rows('node.retry')]).toEqual([]);
    });
  });
});

describe.runIf(isRoot && slurm.isUp())('a Slurm controller that crashes before it has saved a job', () => {
  test("gives the job's id to another run, which a cancel of the first leaves alone", async (context) => {
    const [first, second] = [new LoginNode(slurm, context, { grace: '5m' }), new LoginNode(slurm, context)];
    const stateFile = `${dirname(slurm.env.SLURM_CONF ?? '')}/state/job_state`;
    await stop(slurm, 'SIGTERM');
    const saved = readFileSync(stateFile);
    await restart(slurm);
    const firstRun = first.run({ tasks: { a: { run: awaitFile('never') } } });
    const job = await first.jobAt('node.running', 'a');

    await stop(slurm, 'SIGKILL');
    writeFileSync(stateFile, saved);
    await restart(slurm);
    // The node ends a job that the controller does not know.
    await until(
      async () => (await execa({ env: slurm.env, reject: false })`scontrol listpids ${parseInt(job, 10)}`).failed,
    );
    const secondRun = second.run({ tasks: { a: { run: MARK, options: ['--hold'] } } });
    context.expect(await second.jobAt('node.submit', 'a')).toBe(job);
    await first.headwater('cancel', 'r');
    await firstRun;

    context.expect((await second.execute('squeue', '-h', '-j', job, '-o', '%T')).stdout).toBe('PENDING');
    await second.headwater('cancel', 'r');
    await secondRun;
  });
});
