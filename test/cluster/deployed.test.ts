import { describe, expect } from 'vitest';
import { deployment } from '../support/modes.ts';
import { available } from '../support/requires.ts';
import { eventually, test } from '../support/workspace.ts';
import { gridEngine } from './schedulers.ts';

describe.runIf(available('the AWS emulator', deployment !== undefined))('a deployed site', () => {
  const site = deployment?.sites[Number(process.env.VITEST_POOL_ID) - 1] ?? '';
  const env = { ...deployment?.env, ...gridEngine.env, HEADWATER_STACK: deployment?.stack ?? '' };

  test('doctor checks the stack as well as this host', async ({ workspace }) => {
    workspace.env = env;
    const report = await workspace.output('doctor', '--executor', 'local', '--site', site);

    expect(report).toMatch(/^ok +stack[\s\S]*^ok +orders queue[\s\S]*^ok +filesystem/m);
    expect((await workspace.headwater('doctor', '--executor', 'local', '--site', 'none')).exitCode).toBe(1);
  });

  test.runIf(available(gridEngine.title, gridEngine.isUp()))(
    'an agent run only from cron finds a job dead, and retries it',
    async ({ workspace }) => {
      workspace.env = env;
      workspace.write('site.yaml', 'executor: sge\ngrace: 1s\n');
      workspace.workflow(`
      tasks:
        a:
          retries: 1
          run: echo $HEADWATER_TRY >>ran; if [ $HEADWATER_TRY = 1 ]; then kill -9 $PPID; sleep 60; fi`);
      await workspace.run('--site', site, '--detach');
      await eventually(async () => {
        await workspace.output('agent', '--site', site, '--config', 'site.yaml', '--once');
        expect((await workspace.status()).status).toBe('finished');
      });

      expect(workspace.lines('ran')).toEqual(['1', '2']);
      expect((await workspace.trace()).find((row) => row.event === 'node.failed')?.error).toContain(
        'killed from outside',
      );
    },
  );
});
