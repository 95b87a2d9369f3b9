import { expect } from 'vitest';
import { readProcess } from '../../shared/files/process.ts';
import { inBothModes } from '../support/modes.ts';
import { awaitFile, eventually } from '../support/workspace.ts';

const NOTE = 'echo "$HEADWATER_NODE" >> ledger';

inBothModes((test) => {
  test('cancel kills what runs, children too, and is in the trace with who and why', async ({ workspace }) => {
    workspace.workflow(`
      tasks:
        long: { run: 'sleep 170 & echo $! > child.tmp; mv child.tmp child; wait' }
        next: { needs: [long], run: touch never }
    `);
    const run = workspace.run();
    await workspace.untilExists('child');

    await workspace.output('cancel', workspace.id, '--reason', 'wrong sheet');

    expect((await run).exitCode).toBe(1);
    expect(await workspace.status()).toMatchObject({
      status: 'stopped',
      nodes: [{ status: 'stopped' }, { status: 'skipped' }],
    });
    expect(readProcess(Number(workspace.read('child')))).toBeUndefined();
    const row = (await workspace.trace()).find(({ event }) => event === 'operator.cancel');
    expect(row).toMatchObject({ name: expect.stringContaining('@'), value: 'wrong sheet' });
    expect((await workspace.headwater('cancel', workspace.id)).exitCode).toBe(2);
  });

  test('a held node waits until it is released, and why says who holds it', async ({ workspace }) => {
    workspace.workflow(`
      tasks:
        first: { run: ${awaitFile('go')} }
        post.a: { needs: [first], run: '${NOTE}' }
        other: { needs: [first], run: '${NOTE}' }
    `);
    const run = workspace.run();
    await workspace.untilStatuses({ first: 'running' });

    expect(await workspace.output('hold', workspace.id, 'post.*', '--reason', 'disk is full')).toContain('post.a');
    workspace.write('go');
    await workspace.untilStatuses({ other: 'done', 'post.a': 'pending' });
    expect(await workspace.output('why', workspace.id, 'post.a')).toContain('disk is full');
    await workspace.output('release', workspace.id);

    expect([(await run).exitCode, workspace.lines('ledger')]).toEqual([0, ['other', 'post.a']]);
  });

  test('a step is fixed, reloaded and rerun while the model runs on', async ({ workspace }) => {
    workspace.write('plot.sh', 'exit 7\n');
    workspace.workflow(`
      tasks:
        model: { run: '${NOTE}; hw event ready; ${awaitFile('go')}' }
        plot: { needs: ["model:ready"], script: plot.sh }
        publish: { needs: [plot], run: '${NOTE}' }
    `);
    const run = workspace.run();
    await workspace.untilStatuses({ model: 'running', plot: 'failed', publish: 'skipped' });

    workspace.write('plot.sh', `${NOTE}\n`);
    await workspace.output('reload', workspace.id);
    await workspace.output('rerun', workspace.id, 'plot');
    await workspace.untilStatuses({ model: 'running', publish: 'done' });
    workspace.write('go');

    expect([(await run).exitCode, workspace.lines('ledger')]).toEqual([0, ['model', 'plot', 'publish']]);
  });

  test('a killed node is not retried, and completing it lets its dependants run', async ({ workspace }) => {
    workspace.workflow(`
      tasks:
        fetch: { retries: 3, run: '${NOTE}; sleep 170' }
        use: { needs: [fetch], run: '${NOTE}' }
        keep_alive: { run: ${awaitFile('go')} }
    `);
    const run = workspace.run();
    await workspace.untilExists('ledger');

    const refused = await workspace.headwater('complete', workspace.id, 'fetch');
    expect([refused.exitCode, refused.stderr]).toEqual([2, expect.stringContaining('Kill')]);
    await workspace.output('kill', workspace.id, 'fetch');
    await workspace.untilStatuses({ fetch: 'stopped', use: 'skipped' });
    await workspace.output('complete', workspace.id, 'fetch');
    workspace.write('go');

    expect([(await run).exitCode, workspace.lines('ledger')]).toEqual([0, ['fetch', 'use']]);
  });

  test('rerun --downstream redoes the done nodes behind a checkpoint, and a signal releases a waiter', async ({
    workspace,
  }) => {
    workspace.workflow(`
      tasks:
        a: { run: '${NOTE}' }
        mark: { needs: [a] }
        b: { needs: [mark], run: '${NOTE}' }
        model: { run: ${awaitFile('go')} }
        post: { needs: ["model:hour >= 12"], run: touch go }
    `);
    const run = workspace.run();
    await workspace.untilStatuses({ b: 'done', model: 'running' });

    await workspace.output('rerun', workspace.id, 'a', '--downstream');
    await workspace.output('signal', workspace.id, 'model', 'hour', '12');

    expect([(await run).exitCode, workspace.lines('ledger')]).toEqual([0, ['a', 'b', 'a', 'b']]);
  });

  test('rerun on a run that has ended starts its next attempt', async ({ workspace }) => {
    workspace.workflow(`tasks: { a: { run: '${NOTE}' }, b: { needs: [a], run: '${NOTE}' } }`);
    await workspace.run();

    expect(await workspace.output('rerun', workspace.id, 'b')).toContain('attempt 2');

    await eventually(async () => expect(await workspace.status()).toMatchObject({ status: 'finished', attempt: 2 }));
    expect(workspace.lines('ledger')).toEqual(['a', 'b', 'b']);
    expect((await workspace.headwater('rerun', workspace.id, 'c0')).exitCode).toBe(2);
  });

  test('a detached run goes on by itself', async ({ workspace }) => {
    workspace.workflow(`tasks: { only: { run: '${awaitFile('go')}; ${NOTE}' } }`);

    expect(await workspace.run('--detach')).toMatchObject({ exitCode: 0, stdout: workspace.id });
    workspace.write('go');

    await eventually(async () => expect(await workspace.status()).toMatchObject({ status: 'finished' }));
    expect(workspace.lines('ledger')).toEqual(['only']);
  });
});
