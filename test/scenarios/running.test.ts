import { expect } from 'vitest';
import { inBothModes } from '../support/modes.ts';
import { awaitFile } from '../support/workspace.ts';

inBothModes((test) => {
  test('each node runs once, after its needs, and the trace tells it all in order', async ({ workspace }) => {
    workspace.write('join.sh', 'cat left right > both\n');
    workspace.workflow(`
      tasks:
        first: { run: 'echo "$WORD" >> first', env: { WORD: "007" } }
        left: { needs: [first], run: 'cat first >> left' }
        right: { needs: [first], run: 'echo "$HEADWATER_NODE $HEADWATER_TRY $HEADWATER_CPUS" >> right', cpus: 2 }
        sides: { needs: [left, right] }
        join: { needs: [sides], script: join.sh }
    `);

    const { exitCode, stderr } = await workspace.run();

    expect(exitCode, stderr).toBe(0);
    expect(stderr.split('\n').at(-1)).toContain(`runs/${workspace.id}/trace.tsv`);
    expect(workspace.lines('both')).toEqual(['007', 'right 1 2']);
    expect(await workspace.status()).toMatchObject({ run: workspace.id, status: 'finished', attempt: 1 });
    const trace = await workspace.trace();
    expect(trace.filter((row) => row.node_id === 'join').map((row) => `${row.event} ${row.status}`)).toEqual([
      'node.create ready',
      'node.submit submitted',
      'node.running running',
      'node.completed done',
    ]);
    expect([trace[0]?.event, trace.at(-1)?.event, trace.at(-1)?.value]).toEqual(['run.begin', 'run.end', '0']);
    const times = trace.map((row) => row.timestamp);
    expect(times).toEqual([...new Set(times)].sort());
  });

  test('an id that exists is refused', async ({ workspace }) => {
    workspace.workflow('tasks: { only: { run: echo ran >> ledger } }');
    await workspace.run();

    const { exitCode, stderr } = await workspace.run();

    expect([exitCode, workspace.lines('ledger')]).toEqual([2, ['ran']]);
    expect(stderr).toContain(`headwater resume ${workspace.id}`);
  });

  test('a limit of one is a mutex, and the highest priority takes it first', async ({ workspace }) => {
    workspace.workflow(`
      limits: { database: 1 }
      defaults: { limit: database, run: 'mkdir lock; echo "$HEADWATER_NODE" >> order; sleep 0.1; rmdir lock' }
      tasks: { low: { priority: -1 }, plain: { description: no priority }, high: { priority: 5 } }
    `);

    expect((await workspace.run()).exitCode).toBe(0);
    expect(workspace.lines('order')).toEqual(['high', 'plain', 'low']);
  });

  test('each retry takes the next resources', async ({ workspace }) => {
    workspace.workflow(`
      tasks:
        flaky: { retries: 2, cpus: [1, 2], run: 'echo "$HEADWATER_TRY $HEADWATER_CPUS" >> tries; test "$HEADWATER_TRY" = 3' }
    `);

    expect((await workspace.run()).exitCode).toBe(0);
    expect(workspace.lines('tries')).toEqual(['1 1', '2 2', '3 2']);
    expect((await workspace.trace()).filter((row) => row.event === 'node.retry')).toHaveLength(2);
  });

  test('a final failure launches nothing more, lets running nodes end, and is explained last', async ({
    workspace,
  }) => {
    workspace.workflow(`
      tasks:
        slow: { run: 'touch began; ${awaitFile('go')}' }
        broken: { run: '${awaitFile('began')}; echo "disk on fire" >&2; exit 3' }
        after_slow: { needs: [slow], run: touch never }
        after_broken: { needs: [broken], run: touch never }
    `);
    const run = workspace.run();
    await workspace.untilStatuses({ broken: 'failed', slow: 'running' });
    workspace.write('go');

    const { exitCode, stderr } = await run;

    expect(exitCode).toBe(1);
    expect(stderr).toMatch(/broken.*exit code 3[\s\S]*disk on fire/);
    expect(stderr.split('\n').at(-1)).toMatch(/\b1 error\b/);
    expect(await workspace.statuses()).toEqual({
      slow: 'done',
      broken: 'failed',
      after_slow: 'skipped',
      after_broken: 'skipped',
    });
    expect(workspace.exists('never')).toBe(false);
  });

  test('with on_failure: continue, only what depends on a failure is skipped', async ({ workspace }) => {
    workspace.workflow(`
      on_failure: continue
      tasks:
        broken: { run: 'false' }
        below: { needs: [broken], run: 'true' }
        slow: { run: ${awaitFile('go')} }
        aside: { needs: [slow], run: 'true' }
    `);
    const run = workspace.run();
    await workspace.untilStatuses({ broken: 'failed' });
    workspace.write('go');

    expect((await run).exitCode).toBe(1);
    expect(await workspace.statuses()).toEqual({ broken: 'failed', below: 'skipped', slow: 'done', aside: 'done' });
  });

  test('optional and any needs outlive a failure, which still counts as an error', async ({ workspace }) => {
    workspace.workflow(`
      tasks:
        qc:
          each: [good, bad]
          env: { KEY: "{{ key }}" }
          outputs: { OUT: "qc/{{ key }}" }
          run: test "$KEY" = good; touch "$OUT"
        report:
          needs: [{ task: qc, optional: true }]
          lists: { FILES: "{{ tasks.qc.outputs.OUT }}" }
          run: cat "$FILES" > report
        mirror: { run: 'false' }
        origin: { run: 'true' }
        use: { needs: [{ any: [mirror, origin] }], run: 'true' }
    `);

    const { exitCode, stderr } = await workspace.run();

    expect([exitCode, stderr.split('\n').at(-1)]).toEqual([1, expect.stringMatching(/\b2 errors\b/)]);
    expect(await workspace.statuses()).toMatchObject({ report: 'done', use: 'done' });
    expect(workspace.lines('report')).toEqual(['qc/good']);
  });

  test('a node that is off counts as met once its own needs are, and a file need waits for its file', async ({
    workspace,
  }) => {
    workspace.workflow(`
      params: { polish: { type: boolean, default: false } }
      tasks:
        first: { needs: [{ file: arrived }], run: echo first >> ledger }
        polish: { needs: [first], when: "{{ params.polish }}", run: echo polish >> ledger }
        last: { needs: [polish, { at: "2020-01-01T00:00:00Z" }], run: echo last >> ledger }
    `);
    const run = workspace.run();
    await workspace.untilStatuses({ first: 'pending' });
    expect(await workspace.output('why', workspace.id, 'last')).toContain('arrived');
    workspace.write('arrived');

    expect((await run).exitCode).toBe(0);
    expect(workspace.lines('ledger')).toEqual(['first', 'last']);
  });

  test('cells arrive byte for byte, and a column named PATH does nothing', async ({ workspace }) => {
    const cell = `it's "quoted"; $(touch pwned) \`id\` \\ é\n#$ -q x`;
    workspace.write('sheet.csv', `id,note,PATH\n007,"${cell.replaceAll('"', '""')}",/nowhere\n`);
    workspace.workflow(`
      tables: { rows: { from: sheet.csv, key: id } }
      tasks:
        show: { each: rows, env: { NOTE: "{{ row.note }}" }, run: 'printf %s "$NOTE" | cat > "$HEADWATER_NODE"' }
    `);

    expect((await workspace.run()).exitCode).toBe(0);
    expect([workspace.read('show[007]'), workspace.exists('pwned')]).toEqual([cell, false]);
  });

  test('a bad sheet is refused before anything runs', async ({ workspace }) => {
    workspace.write('sheet.csv', 'id\nS1\nS1\n');
    workspace.workflow(`
      tables: { rows: { from: sheet.csv, key: id } }
      tasks: { first: { run: touch never }, each_row: { each: rows, run: touch never } }
    `);

    const { exitCode, stderr } = await workspace.run();

    expect([exitCode, workspace.exists('never')]).toEqual([2, false]);
    expect(stderr).toMatch(/sheet\.csv:3/);
  });

  test('a task can produce the table of a scatter', async ({ workspace }) => {
    workspace.workflow(`
      tables: { parts: { from: "{{ tasks.split.outputs.TABLE }}", key: part } }
      tasks:
        split: { outputs: { TABLE: parts.csv }, run: 'printf "part\\nb\\na\\n" > "$TABLE"' }
        work: { each: parts, env: { PART: "{{ key }}" }, outputs: { OUT: "work/{{ key }}" }, run: 'echo "$PART" > "$OUT"' }
        gather: { lists: { ALL: "{{ tasks.work.outputs.OUT }}" }, run: 'xargs cat < "$ALL" >> gathered' }
    `);

    expect((await workspace.run()).exitCode).toBe(0);
    expect((await workspace.resume()).exitCode).toBe(0);
    expect(workspace.lines('gathered')).toEqual(['b', 'a']);
    expect(await workspace.statuses()).toEqual({ split: 'done', 'work[b]': 'done', 'work[a]': 'done', gather: 'done' });
  });

  test('a produced table that cannot be used fails its producer', async ({ workspace }) => {
    workspace.workflow(`
      tables: { parts: { from: "{{ tasks.split.outputs.TABLE }}", key: part } }
      tasks:
        split: { outputs: { TABLE: parts.csv }, run: 'echo part > "$TABLE"' }
        work: { each: parts, run: 'true' }
    `);

    const { exitCode, stderr } = await workspace.run();

    expect([exitCode, await workspace.statuses()]).toEqual([1, { split: 'failed', work: 'skipped' }]);
    expect(stderr).toContain('parts.csv');
  });

  test('a dry run names the nodes and leaves no run', async ({ workspace }) => {
    workspace.write('sheet.csv', 'id\nS1\nS2\n');
    workspace.workflow(`
      tables: { rows: { from: sheet.csv, key: id } }
      tasks: { align: { each: rows, run: touch never } }
    `);

    const { exitCode, stdout } = await workspace.run('--dry-run');

    expect([exitCode, workspace.exists('never'), await workspace.statuses()]).toEqual([0, false, {}]);
    expect(stdout).toMatch(/align\[S1\][\s\S]*align\[S2\]/);
  });

  test("a node's output can be read back, and ls lists the run", async ({ workspace }) => {
    workspace.workflow('tasks: { talk: { run: "echo to-out; echo to-err >&2" } }');
    await workspace.run();

    expect((await workspace.headwater('logs', workspace.id, 'talk')).all).toMatch(
      /to-out[\s\S]*to-err|to-err[\s\S]*to-out/,
    );
    expect(await workspace.output('ls')).toMatch(new RegExp(`${workspace.id}.*finished`));
  });
});
