import { statSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { awaitFile, eventually, test, type Workspace } from '../support/workspace.ts';

const NOTE = 'echo "$HEADWATER_NODE" >> ledger';

function writeWorkflow(workspace: Workspace, first = NOTE): void {
  workspace.workflow(`
    tasks:
      first: { run: '${first}' }
      slow: { needs: [first], run: '${NOTE}; touch began; ${awaitFile('go')}; touch ended' }
      last: { needs: [slow], run: '${NOTE}' }
  `);
}

async function interrupt(workspace: Workspace, signal: NodeJS.Signals) {
  writeWorkflow(workspace);
  const run = workspace.run();
  await workspace.untilExists('began');
  run.kill(signal);
  return run;
}

describe.concurrent('an embedded run', () => {
  for (const signal of ['SIGKILL', 'SIGHUP'] as const) {
    test(`after ${signal}, its job goes on and resume adopts it`, async ({ workspace }) => {
      await interrupt(workspace, signal);
      expect(await workspace.output('status', workspace.id)).toContain('interrupted');
      workspace.write('go');
      await workspace.untilExists('ended');

      expect((await workspace.resume()).exitCode).toBe(0);
      expect([workspace.lines('ledger'), (await workspace.status()).attempt]).toEqual([['first', 'slow', 'last'], 1]);
      expect(workspace.read(`.headwater/runs/${workspace.id}/trace.tsv`)).toBe(
        `${await workspace.output('trace', workspace.id, '--follow')}\n`,
      );
    });
  }

  test('is cancelled by Ctrl-C', async ({ workspace }) => {
    expect((await interrupt(workspace, 'SIGINT')).exitCode).toBe(1);
    expect(await workspace.statuses()).toEqual({ first: 'done', slow: 'stopped', last: 'skipped' });
  });

  test('can be cancelled while it has no owner', async ({ workspace }) => {
    await interrupt(workspace, 'SIGKILL');

    await workspace.output('cancel', workspace.id);

    await eventually(async () => expect((await workspace.status()).status).toBe('stopped'));
  });

  test('edited while interrupted, ends that attempt and judges its results in the next', async ({ workspace }) => {
    await interrupt(workspace, 'SIGKILL');
    writeWorkflow(workspace, `${NOTE}; true`);
    expect((await workspace.resume('--strict')).exitCode).toBe(2);
    workspace.write('go');

    expect((await workspace.resume()).exitCode).toBe(0);
    expect(workspace.lines('ledger')).toEqual(['first', 'slow', 'first', 'slow', 'last']);
  });

  test('refuses a second owner, and keeps its files to its user', async ({ workspace }) => {
    writeWorkflow(workspace);
    const run = workspace.run();
    await workspace.untilExists('began');

    expect(await workspace.resume()).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(`process ${run.pid}`),
    });
    workspace.write('go');
    expect([(await run).exitCode, statSync(workspace.path('.headwater')).mode & 0o777]).toEqual([0, 0o700]);
  });

  test("tells the site's notify_command of a late node and a failure, and waits between retries", async ({
    workspace,
  }) => {
    workspace.write(
      'site.yaml',
      'notify_command: echo "$HEADWATER_NOTICE $HEADWATER_NODE" >> notices; touch "$HEADWATER_NOTICE"\n',
    );
    workspace.workflow(`
      notify: [failed, late]
      tasks:
        slow: { deadline: 1s, retries: 1, retry_wait: 1s, run: '${awaitFile('late')}; false' }
    `);

    expect((await workspace.run('--config', 'site.yaml')).exitCode).toBe(1);
    expect(workspace.lines('notices').sort()).toEqual(['failed ', 'failed slow', 'late slow']);
    const trace = await workspace.trace();
    const retry = trace.findIndex(({ event }) => event === 'node.retry');
    expect([trace[retry + 1]?.event, String(trace[retry + 1]?.timestamp) >= String(trace[retry]?.value)]).toEqual([
      'node.create',
      true,
    ]);
  });

  test('runs a driver that waits for its tasks on one core', async ({ workspace }) => {
    workspace.write('more.yaml', `tasks: { child: { run: '${NOTE}' } }`);
    workspace.workflow(`tasks: { driver: { run: 'hw add more.yaml; hw wait child; ${NOTE}' } }`);

    expect([(await workspace.run('-j', '1')).exitCode, workspace.lines('ledger')]).toEqual([0, ['child', 'driver']]);
  });
});
