import { rmSync } from 'node:fs';
import { expect } from 'vitest';
import { inBothModes } from '../support/modes.ts';
import { awaitFile, eventually, type Workspace } from '../support/workspace.ts';

const NOTE = 'echo "$HEADWATER_NODE" >> ledger';

function writePipeline(workspace: Workspace, { memory = '10M', merge = 'cat' } = {}): void {
  workspace.workflow(`
    params: { quality: { type: integer, default: 20 } }
    tables:
      lanes: { from: lanes.csv, key: [sample, lane] }
      samples: { from: lanes, key: sample }
    tasks:
      align:
        each: lanes
        memory: ${memory}
        inputs: { READS: "{{ row.reads }}" }
        outputs: { BAM: "lanes/{{ key }}" }
        run: ${NOTE}; cat "$READS" > "$BAM"
      merge:
        each: samples
        lists: { BAMS: "{{ tasks.align.outputs.BAM }}" }
        outputs: { BAM: "samples/{{ key }}" }
        run: ${NOTE}; xargs ${merge} < "$BAMS" > "$BAM"
      report:
        env: { QUALITY: "{{ params.quality }}" }
        lists: { BAMS: "{{ tasks.merge.outputs.BAM }}" }
        run: ${NOTE}
  `);
}

async function finishPipeline(workspace: Workspace): Promise<void> {
  for (const name of ['a1', 'a2', 'b1', 'c1']) workspace.write(name, `${name}\n`);
  workspace.write('lanes.csv', 'sample,lane,reads\nA,1,a1\nA,2,a2\nB,1,b1\n');
  writePipeline(workspace);
  expect((await workspace.run()).exitCode).toBe(0);
}

/** Resumes, checks that the dry run foretold just what then ran, and gives each node's reason. */
async function resumeAsForetold(workspace: Workspace, ...flags: string[]): Promise<Record<string, string>> {
  workspace.write('ledger');
  const steps: { node: string; action: string; reason?: string }[] = JSON.parse(
    await workspace.output('resume', workspace.id, '--dry-run', '--json', ...flags),
  );
  expect(workspace.lines('ledger')).toEqual([]);
  await workspace.output('resume', workspace.id, ...flags);

  const foretold = steps.filter(({ action }) => action !== 'reuse');
  const reruns = (await workspace.trace()).filter(({ event }) => event === 'node.rerun');
  const reasons = new Map(reruns.map((row) => [row.node_id, row.rerun_reason]));
  expect(workspace.lines('ledger').sort()).toEqual(foretold.map(({ node }) => node).sort());
  expect(foretold.map(({ node }) => reasons.get(node))).toEqual(foretold.map(({ reason }) => reason));
  return Object.fromEntries(foretold.map(({ node, reason = 'new' }) => [node, reason]));
}

const starting = (text: string) => expect.stringMatching(new RegExp(`^${text}`));

inBothModes((test) => {
  test('with nothing changed nothing runs, and each attempt keeps its own trace', async ({ workspace }) => {
    await finishPipeline(workspace);
    const first = await workspace.trace();

    expect(await resumeAsForetold(workspace)).toEqual({});
    expect((await workspace.trace()).map(({ event }) => event)).toEqual([
      'run.resume',
      ...Array(6).fill('node.reuse'),
      'run.end',
    ]);
    expect(await workspace.trace('--attempt', '1')).toEqual(first);
  });

  test("a new top row and more memory rerun only that row's nodes and what gathers them", async ({ workspace }) => {
    await finishPipeline(workspace);
    workspace.write('lanes.csv', 'sample,lane,reads\nC,1,c1\nA,1,a1\nA,2,a2\nB,1,b1\n');
    writePipeline(workspace, { memory: '20M' });

    expect(await resumeAsForetold(workspace)).toEqual({
      'align[C_1]': 'new',
      'merge[C]': 'new',
      report: starting('dependencies changed: '),
    });
  });

  test('an edited script reruns its task and what depends on it', async ({ workspace }) => {
    await finishPipeline(workspace);
    writePipeline(workspace, { merge: 'tac' });

    expect(await resumeAsForetold(workspace)).toEqual({
      'merge[A]': starting('command changed: '),
      'merge[B]': starting('command changed: '),
      report: starting('upstream reran: merge'),
    });
  });

  test('a deleted output and a changed input each rerun their node', async ({ workspace }) => {
    await finishPipeline(workspace);
    rmSync(workspace.path('samples/A'));
    workspace.write('b1', 'longer reads\n');

    expect(await resumeAsForetold(workspace)).toEqual({
      'align[B_1]': expect.stringMatching(/^input changed: READS .* was .+, now .+/),
      'merge[A]': 'output missing: BAM (samples/A)',
      'merge[B]': 'upstream reran: align[B_1]',
      report: starting('upstream reran: '),
    });
  });

  test('rows that change places rerun only the node whose list they reorder', async ({ workspace }) => {
    await finishPipeline(workspace);
    workspace.write('lanes.csv', 'sample,lane,reads\nA,2,a2\nA,1,a1\nB,1,b1\n');

    expect(Object.keys(await resumeAsForetold(workspace))).toEqual(['merge[A]', 'report']);
    expect(workspace.lines('samples/A')).toEqual(['a2', 'a1']);
  });

  test('--strict refuses a changed parameter, a plain resume takes and keeps it, and --fresh drops all', async ({
    workspace,
  }) => {
    await finishPipeline(workspace);

    const strict = await workspace.resume('--strict', '-p', 'quality=30');
    expect([strict.exitCode, (await workspace.status()).attempt]).toEqual([2, 1]);
    expect(await resumeAsForetold(workspace, '-p', 'quality=30')).toEqual({
      report: 'params changed: QUALITY was "20", now "30"',
    });
    expect(await resumeAsForetold(workspace, '--strict')).toEqual({});
    expect(Object.values(await resumeAsForetold(workspace, '--fresh'))).toEqual(Array(6).fill(starting('requested')));
    expect((await workspace.trace())[1]?.event).toBe('cache.reset');
  });

  test('a failed run goes on from its failure, with a try number that is new', async ({ workspace }) => {
    workspace.workflow(`
      tasks:
        first: { run: '${NOTE}' }
        second: { needs: [first], run: '${NOTE}; test "$HEADWATER_TRY" = 2' }
        third: { needs: [second], run: '${NOTE}' }
    `);
    expect((await workspace.run()).exitCode).toBe(1);

    expect(await resumeAsForetold(workspace)).toEqual({
      second: 'previous execution did not succeed: exit code 1',
      third: 'new',
    });
  });

  test('if A reran and the attempt was cancelled before B, the next resume reruns B', async ({ workspace }) => {
    workspace.workflow(`
      params: { version: { type: string, default: one } }
      tasks:
        a: { env: { VERSION: "{{ params.version }}" }, run: '${NOTE}' }
        b: { needs: [a, { file: open }], run: '${NOTE}' }
    `);
    workspace.write('open');
    await workspace.run();
    rmSync(workspace.path('open'));
    const second = workspace.resume('-p', 'version=two');
    await eventually(async () => expect((await workspace.status()).nodes[0]).toMatchObject({ status: 'done', try: 2 }));
    await workspace.output('cancel', workspace.id);
    expect((await second).exitCode).toBe(1);
    workspace.write('open');

    expect(await resumeAsForetold(workspace)).toEqual({ b: 'upstream reran: a' });
  });

  test('a result made before its upstream was rerun by hand is not reused', async ({ workspace }) => {
    workspace.workflow(`
      tasks:
        a: { run: '${NOTE}' }
        b: { needs: [a], run: '${NOTE}' }
        keep_alive: { run: ${awaitFile('go')} }
    `);
    const run = workspace.run();
    await workspace.untilStatuses({ b: 'done' });
    await workspace.output('rerun', workspace.id, 'a');
    workspace.write('go');
    await run;

    expect(await resumeAsForetold(workspace)).toEqual({ b: 'upstream reran: a' });
  });
});
