import { expect } from 'vitest';
import { inBothModes } from '../support/modes.ts';
import { awaitFile } from '../support/workspace.ts';

const NOTE = 'echo "$HEADWATER_NODE" >> ledger';

inBothModes((test) => {
  test('each hour is post-processed while the model runs, and status shows its meter and label', async ({
    workspace,
  }) => {
    workspace.workflow(`
      tasks:
        model: { run: 'hw label phase spinning up; hw meter hour 9; ${awaitFile('go')}; hw meter hour 12' }
        post: { each: { range: [006, 012], step: 3 }, needs: ["model:hour >= {{ key }}"], run: '${NOTE}' }
    `);
    const run = workspace.run();

    await workspace.untilStatuses({
      model: 'running',
      'post[006]': 'done',
      'post[009]': 'done',
      'post[012]': 'pending',
    });
    expect(await workspace.output('status', workspace.id)).toMatch(
      /hour\W+9[\s\S]*spinning up|spinning up[\s\S]*hour\W+9/,
    );
    workspace.write('go');

    expect([(await run).exitCode, workspace.lines('ledger').length]).toEqual([0, 3]);
  });

  test('a meter set 1,000 times neither floods the log nor misses its peak', async ({ workspace }) => {
    workspace.workflow(`
      tasks:
        model: { run: 'for i in $(seq 1000); do hw meter step "$i"; done; hw meter step 0' }
        peak: { needs: ["model:step >= 1000"], run: '${NOTE}' }
    `);

    expect([(await workspace.run()).exitCode, workspace.lines('ledger')]).toEqual([0, ['peak']]);
    expect((await workspace.trace()).filter(({ event }) => event === 'node.meter').length).toBeLessThan(500);
  });

  test('an event that is never sent skips its waiter, with the reason, and the run fails', async ({ workspace }) => {
    workspace.workflow(`tasks: { model: { run: 'true' }, post: { needs: ["model:ready"], run: 'true' } }`);

    expect((await workspace.run()).exitCode).toBe(1);
    expect((await workspace.trace()).find(({ event }) => event === 'node.abort')).toMatchObject({
      node_id: 'post',
      error: 'needs model:ready, but model ended without setting it',
    });
  });

  test('an abort wins over exit 0', async ({ workspace }) => {
    workspace.workflow(`tasks: { job: { run: 'hw abort bad input; exit 0' } }`);

    const { exitCode, stderr } = await workspace.run();

    expect([exitCode, stderr]).toEqual([1, expect.stringContaining('bad input')]);
  });

  test("a task's dependants wait for what it added, and adding it twice changes nothing", async ({ workspace }) => {
    workspace.write('more.yaml', `tasks:\n  child: { needs: [adder], run: 'sleep 0.2; ${NOTE}' }\n`);
    workspace.write('cycle.yaml', 'tasks:\n  loop: { needs: [after], run: "true" }\n');
    workspace.workflow(`
      tasks:
        adder: { run: 'hw add more.yaml; hw add more.yaml; hw add cycle.yaml 2> refusal || echo "$?" >> ledger' }
        after: { needs: [adder], run: '${NOTE}' }
    `);

    expect([(await workspace.run()).exitCode, workspace.lines('ledger')]).toEqual([0, ['2', 'child', 'after']]);
    expect(workspace.read('refusal')).toContain('cycle');
  });

  test('a driver that dies, and is retried or resumed, does not redo its finished tasks', async ({ workspace }) => {
    workspace.write('one.yaml', `tasks:\n  one: { outputs: { OUT: one.txt }, run: '${NOTE}; touch "$OUT"' }\n`);
    workspace.write('two.yaml', `tasks:\n  two: { needs: [one], run: '${NOTE}' }\n`);
    workspace.workflow(`
      tasks:
        driver:
          retries: 1
          run: hw add one.yaml; hw wait one; test "$HEADWATER_TRY" = 3 || kill -9 $$; hw add two.yaml; hw wait two
    `);

    expect((await workspace.run()).exitCode).toBe(1);
    expect((await workspace.resume()).exitCode).toBe(0);
    expect((await workspace.resume()).exitCode).toBe(0);
    expect(workspace.lines('ledger')).toEqual(['one', 'two']);
    expect(await workspace.statuses()).toEqual({ driver: 'done', one: 'done', two: 'done' });
  });

  test('a wait for what can never be met exits 1', async ({ workspace }) => {
    workspace.workflow(`
      tasks:
        quiet: { run: 'true' }
        waiter: { run: 'hw wait quiet:ready || echo "$?" >> ledger; hw wait below || echo "$?" >> ledger' }
        below: { needs: [waiter], run: 'true' }
    `);

    expect([(await workspace.run()).exitCode, workspace.lines('ledger')]).toEqual([0, ['1', '1']]);
  });
});
