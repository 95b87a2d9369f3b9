import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { inBothModes } from '../support/modes.ts';
import { awaitFile, parseTrace, type Workspace } from '../support/workspace.ts';

const manual = readFileSync('docs/watching.md', 'utf8');

/** align[S02] fails twice, unless the quality is raised. */
async function runPipeline(workspace: Workspace) {
  workspace.workflow(`
    params: { quality: { type: integer, default: 20 } }
    tables: { samples: [S01, S02] }
    on_failure: continue
    tasks:
      index: { run: hw meter __proto__ 7; hw label note 'a  b'; echo indexed }
      align:
        each: samples
        needs: [index]
        retries: 1
        env: { QUALITY: "{{ params.quality }}" }
        run: |
          echo "try $HEADWATER_TRY"
          if [ "$HEADWATER_NODE $QUALITY" = 'align[S02] 20' ]; then echo 'reads.fq: truncated record' >&2; exit 3; fi
      merge: { each: samples, needs: [align], run: "true" }
      report: { needs: [merge] }
  `);
  return workspace.run();
}

inBothModes((test, mode) => {
  test('a failed run is listed, explained and drawn', async ({ workspace }) => {
    const { id } = workspace;
    const { stderr } = await runPipeline(workspace);

    expect(stderr).toContain('align[S02] failed on try 2: exit code 3\n  | reads.fq: truncated record\n');
    expect(stderr.split('\n').at(-1)).toBe(`Run ${id} failed with 1 error.`);
    expect(JSON.parse(await workspace.output('ls', '--json'))).toContainEqual(
      expect.objectContaining({ run: id, status: 'failed', counts: { done: 3, failed: 1, skipped: 2 } }),
    );
    if (mode === 'deployed') expect(await workspace.output('ls')).toMatch(/^Site .+: agent on .+, heard .+ ago/m);
    expect(await workspace.output('status', id)).toMatch(/^index +done +1 +__proto__=7, note: a {2}b$/m);
    expect(await workspace.output('status', id, 'index', '--json')).toContain('"meters":{"__proto__":7}');
    expect(manual).toContain(`\n${await workspace.output('why', id, 'report')}\n`);
    expect(await workspace.output('graph', id)).toContain('"align" [label="align\\n1 failed, 1 done"');
    expect(await workspace.output('logs', id, 'align[S02]', '--try', '1')).toBe(
      'try 1\n==> align[S02] try 1 stderr <==\nreads.fq: truncated record',
    );
  });

  test('each attempt keeps its trace, and two can be compared and exported', async ({ workspace }) => {
    const { id } = workspace;
    await runPipeline(workspace);
    await workspace.resume('-p', 'quality=30');

    for (const attempt of ['1', '2']) {
      const stored = await workspace.output('trace', id, '--attempt', attempt);
      expect(await workspace.output('trace', id, '--attempt', attempt, '--follow')).toBe(stored);
      expect(parseTrace(stored).at(-1)).toMatchObject({ event: 'run.end', value: attempt === '1' ? '1' : '0' });
    }
    expect((await workspace.trace('--format', 'nextflow')).map(({ name, status }) => `${name} ${status}`)).toEqual([
      'index CACHED',
      'align (S01) COMPLETED',
      'align (S02) COMPLETED',
      'merge (S01) COMPLETED',
      'merge (S02) COMPLETED',
    ]);
    // A loaded machine may make a node slower or faster.
    const diff = (await workspace.output('diff', id)).replaceAll(id, 'demo').split('\n');
    expect(manual).toContain(
      diff
        .filter((line) => !/slower|faster/.test(line))
        .slice(0, 6)
        .join('\n'),
    );
    expect(await workspace.output('why', id, 'index')).toContain('index was reused');
    expect(await workspace.output('logs', id, 'index')).toBe('indexed');
    expect(await workspace.output('logs', id, 'align[S02]')).toBe('try 3');

    await workspace.output('export', id, '--format', 'pyflow', '--output', 'out');
    expect(workspace.lines('out/logs/workflow_log.txt').at(-1)).toMatch(/Number of errors: 0$/);
    expect(workspace.lines('out/logs/tasks_stdout_log.txt')).toContainEqual(
      expect.stringMatching(/ \[align\[S02]] \[try 3] try 3$/),
    );
    expect(workspace.lines('out/logs/tasks_stderr_log.txt')).toHaveLength(2);
    expect(workspace.lines('out/workflow_run_history.txt')).toHaveLength(2);
    expect(parseTrace(workspace.read('out/tasks.error.txt')).map((row) => row.try)).toEqual(['1', '2']);
    expect(parseTrace(workspace.read('out/taskstatus.txt')).map((row) => row.state)).toEqual(Array(6).fill('complete'));
    const states = parseTrace(workspace.read('out/task.history.txt')).filter(({ task }) => task === 'index');
    expect(states.map((row) => row.state)).toEqual(['queued', 'running', 'complete']);
    const events = (await workspace.output('export', id, '--format', 'events'))
      .split('\n')
      .map((line) => JSON.parse(line));
    expect([events[0], events.at(-1)]).toMatchObject([
      { type: 'run.begin', attempt: 1 },
      { type: 'run.end', attempt: 2 },
    ]);
  });

  test('logs follows a node through its retry, and returns while the run goes on', async ({ workspace }) => {
    workspace.workflow(`
      tasks:
        model:
          retries: 1
          run: echo "try $HEADWATER_TRY"; ${awaitFile('go')}; seq 300000; test $HEADWATER_TRY = 2
        other: { run: '${awaitFile('end')}' }
    `);
    const run = workspace.run();
    await workspace.untilStatuses({ model: 'running' });
    const logs = workspace.headwater('logs', workspace.id, 'model', '--follow');
    await new Promise((resolve) => logs.stdout.once('data', resolve));
    workspace.write('go');

    const numbers = Array.from({ length: 300_000 }, (_, index) => index + 1).join('\n');
    const { stdout, exitCode } = await logs;
    expect(exitCode).toBe(0);
    expect(stdout === `try 1\n${numbers}\n==> model try 2 stdout <==\ntry 2\n${numbers}`).toBe(true);
    workspace.write('end');
    await run;
  });
});
