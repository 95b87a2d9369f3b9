import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { execa } from 'execa';
import { describe, test } from 'vitest';
import { available } from '../support/requires.ts';
import { awaitFile } from '../support/workspace.ts';
import { onEachScheduler } from './each-scheduler.ts';
import { installForOrdinaryUser, LoginNode, until } from './login-node.ts';
import type { RealScheduler } from './schedulers.ts';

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

describe.runIf(available('root', isRoot)).concurrent("the scheduler's master", { timeout: 240_000 }, () => {
  onEachScheduler((scheduler) => {
    test('freezing it and stopping it in mid-run change no result', async (context) => {
      const node = new LoginNode(scheduler, context, { command_timeout: '2s', grace: '1s', poll_max: '1s' });
      const master = masterOf(scheduler);
      const restart = () => execa('bash', [scheduler.script, 'up']);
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
      process.kill(master, 'SIGKILL');
      await sitOut('stopped', 'thawed').finally(restart);
      await node.jobAt('node.completed', 'restarted');
      node.write('back', '');

      const { exitCode, all } = await run;
      context.expect(exitCode, all).toBe(0);
      context.expect(node.lines('ran').toSorted()).toEqual(Object.keys(tasks).toSorted());
      context.expect([...node.rows('node.failed'), ...node.rows('node.retry')]).toEqual([]);
    });
  });
});
