import { readdirSync } from 'node:fs';
import { describe, test } from 'vitest';
import type { Check } from '../../agent/doctor/check.ts';
import { available } from '../support/requires.ts';
import { onEachScheduler } from './each-scheduler.ts';
import { installForOrdinaryUser, LoginNode } from './login-node.ts';
import { gridEngine } from './schedulers.ts';

installForOrdinaryUser();

async function failuresOf(node: LoginNode, ...args: string[]): Promise<Record<string, string>> {
  const { stdout, exitCode } = await node.headwater('doctor', '--config', 'site.yaml', '--json', ...args);
  const failures = (JSON.parse(stdout).checks as Check[]).filter(({ ok }) => !ok);
  return {
    exit: `${exitCode}`,
    ...Object.fromEntries(failures.map((check) => [check.name, `${check.detail} ${check.remedy}`])),
  };
}

describe.concurrent('doctor', () => {
  onEachScheduler((scheduler) => {
    const { executor } = scheduler;

    test('a sound site passes, and the site file that is proposed works', async (context) => {
      const node = new LoginNode(scheduler, context);
      const { exitCode, stdout } = await node.headwater('doctor', '--executor', executor);

      const { expect } = context;
      expect(exitCode, stdout).toBe(0);
      expect(stdout).toMatch(/^ok +test job: job \d+[._]1 ran on localhost/m);
      expect(stdout).toContain(executor === 'sge' ? 'memory_resource: h_vmem\nmemory_per_slot: true' : 'queue: main');
      expect(readdirSync(node.folder)).toEqual(['site.yaml']);
      node.write('site.yaml', stdout.slice(stdout.indexOf('# Proposed')));
      expect((await node.run({ tasks: { a: { run: 'true', cpus: 2 } } })).exitCode).toBe(0);
      expect(node.callsOf(node.commands.submit)).toHaveLength(2);
    });

    test('a wrong queue, a failing set-up, a job that waits and a missing scheduler are named', async (context) => {
      const check = (site: object, ...args: string[]) => failuresOf(new LoginNode(scheduler, context, site), ...args);
      const { expect } = context;
      const absent = new LoginNode(scheduler, context);
      absent.env.PATH = '/none';

      expect(await check({ queue: 'no-such-queue' })).toEqual({
        exit: '1',
        queue: expect.stringMatching(/Use one of "(all.q|main)"/),
        'test job': expect.stringContaining('not accepted'),
      });
      expect((await check({ setup: 'source /no/such/file' }))['test job']).toMatch(/setup failed .*\/no\/such\/file/);
      const held = await check({ options: [executor === 'sge' ? '-h' : '--hold'] }, '--wait', '1s');
      expect(held['test job']).toMatch(/was deleted: (the job is on hold|JobHeldUser)/);
      expect((await failuresOf(absent)).scheduler).toContain('is not on the PATH');
    });
  });

  test.runIf(available(gridEngine.title, gridEngine.isUp()))(
    'the choices of parallel environment are listed',
    async (context) => {
      const node = new LoginNode(gridEngine, context, { parallel_environment: 'openmp' });

      context.expect(await failuresOf(node)).toEqual({
        exit: '1',
        parallel_environment: context.expect.stringContaining('Use one of "smp"'),
      });
    },
  );
});
