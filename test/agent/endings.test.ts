import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, utimesSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { answerQuestion } from '../../agent/answer.ts';
import { sumOf } from '../../agent/spool/stamp.ts';
import { isAlive } from '../support/processes.ts';
import { awaiting, RUN, TestSite, until } from './site.ts';

test('a try reports its start, then its ending with the time that it took', async () => {
  const site = new TestSite();
  const { launch, exitCode, failure, usage, stdout } = await site.run(
    'echo $$; sleep 0.1; head -c 20M /dev/zero | cksum',
  );
  expect({ exitCode, failure }).toEqual({ exitCode: 0, failure: undefined });
  expect(usage?.wallMs).toBeGreaterThanOrEqual(100);
  expect(usage?.cpuMs).toBeGreaterThan(0);
  expect(site.reports).toMatchObject([
    { kind: 'started', launch, line: 1, job: stdout.split('\n')[0] },
    { kind: 'ended' },
  ]);
});

test.each([
  ['echo oops >&2; exit 3', { kind: 'exit', cause: 'exit code 3', stderr: 'oops' }],
  ['kill -KILL $$', { kind: 'signal', cause: 'exit code 137 (SIGKILL)' }],
  ['hw abort no  "da\nta"; exit 0', { kind: 'abort', cause: 'aborted: no da ta' }],
  ['hw abort; hw complete', { kind: 'abort', cause: 'aborted' }],
  ['hw complete; exit 3', undefined],
  ['kill -USR1 $PPID; exit 0', undefined],
  ['kill -USR1 $PPID; sleep 0.1; exit 148', { kind: 'signal', cause: 'exit code 148 (SIGTSTP)' }],
])('%j ends as %j', async (script, failure) => {
  expect((await new TestSite().run(script)).failure).toEqual(failure);
});

test('only the end of a long standard error is reported', async () => {
  const { failure } = await new TestSite().run('seq 100000 >&2; exit 1');
  expect(failure?.stderr).toMatch(/^[\d\n]{1900,2000}100000$/);
});

test('a command that is stopped and continued has not ended', async () => {
  const site = new TestSite();
  const id = site.launch('kill -STOP $$; echo resumed');
  const pid = Number((await site.heard(id, 'started')).job);
  await until(() => execFileSync('cut', ['-d', ' ', '-f3', `/proc/${pid}/stat`], { encoding: 'utf8' }) === 'T\n');
  process.kill(pid, 'SIGCONT');
  expect([(await site.heard(id, 'ended')).exitCode, site.stdout(id)]).toEqual([0, 'resumed\n']);
});

describe('inputs', () => {
  test('must exist, or the command does not start', async () => {
    const site = new TestSite({ cores: 1 });
    const ended = await site.run('touch ran', { inputs: { HERE: '.', READS: 'no such é.fq' } });
    expect(ended.failure).toEqual({ kind: 'input', cause: 'input READS (no such é.fq) is missing' });
    expect([ended.exitCode, site.has('ran')]).toEqual([undefined, false]);
    expect((await site.run('echo next')).stdout).toBe('next\n');
  });

  test('are stamped at the start, in the words that a look uses, whatever the time zone', async () => {
    vi.stubEnv('TZ', 'Asia/Kathmandu');
    onTestFinished(() => void vi.unstubAllEnvs());
    const site = new TestSite();
    site.put('a *\\\n', 'data');
    site.put('old');
    utimesSync(site.path('old'), 86_400.5, 86_400.5);
    symlinkSync('a *\\\n', site.path('link'));
    const paths = ['a *\\\n', 'link', site.path('old')];
    const seen = await answerQuestion(
      { kind: 'look', look: { workdir: '.', sheets: [], paths: [...paths, 'gone'] } },
      site,
    );

    const { inputs } = await site.run('echo more >> link', {
      inputs: Object.fromEntries(paths.map((path, n) => [`I${n}`, path])),
    });
    expect({ ...inputs, gone: null }).toEqual(seen.files);
    expect(seen.files[site.path('old')]).toBe('0 bytes, modified 1970-01-02T00:00:00.500000000Z');
  });
});

describe('outputs', () => {
  const outputs = { OUT: 'deep/er/out' };

  test.each([
    'echo new > "$OUT"',
    'cp -p source "$OUT"',
    'mv source "$OUT"',
    'ln -sf ../../source "$OUT"',
    'touch "$OUT"',
  ])('count as written by %s, over a leftover too', async (script) => {
    const site = new TestSite();
    for (const _ of ['fresh', 'leftover']) {
      site.put('source', 'new\n');
      utimesSync(site.path('source'), 1000, 1000);
      expect((await site.run(script, { outputs })).failure).toBeUndefined();
    }
  });

  test('must exist, even after hw complete', async () => {
    const site = new TestSite();
    const missing = { kind: 'output', cause: 'output OUT (deep/er/out) is missing' };
    expect((await site.run('hw complete', { outputs })).failure).toEqual(missing);
    expect((await site.run('ln -s nowhere "$OUT"', { outputs })).failure).toEqual(missing);
  });

  test('do not count if they are left over, and are not deleted', async () => {
    const site = new TestSite();
    site.put('out', 'old');
    const { failure } = await site.run('cat "$OUT"', { outputs: { OUT: 'out' } });
    expect(failure?.cause).toBe('output OUT (out) was not written by this try: it was there before');
    expect(site.read('out')).toBe('old');
  });

  test('may be folders that exist already', async () => {
    const site = new TestSite();
    mkdirSync(site.path('folder'));
    expect((await site.run('true', { outputs: { OUT: 'folder/' } })).failure).toBeUndefined();
  });

  test('fail the try if their folder cannot be made', async () => {
    const site = new TestSite();
    site.put('deep');
    expect((await site.run('true', { outputs })).failure?.cause).toBe(
      'the folder deep/er could not be made: Not a directory',
    );
  });

  test('that are sheets are summed, and read once they match', async () => {
    const site = new TestSite();
    const fields = { outputs: { LOG: 'log', SHEET: 'a.csv' }, sheets: ['a.csv'] };
    const { sums } = await site.run('touch log; printf "id\\n007\\n" > a.csv', fields);
    expect(sums).toEqual({ 'a.csv': sumOf(Buffer.from('id\n007\n')) });

    site.put('a.csv', 'id\n0');
    site.order({ look: { id: 4, workdir: '.', sheets: [{ path: 'a.csv', sum: sums?.['a.csv'] }], paths: [] } });
    await new Promise(setImmediate);
    site.put('a.csv', 'id\n007\n');
    const { seen } = await until(() => site.batches.find((batch) => batch.seen));
    expect(seen).toMatchObject({ id: 4, sheets: { 'a.csv': { columns: ['id'], rows: [['007']] } } });
  });
});

test('our checksum is that of cksum', () => {
  const agrees = (bytes: Uint8Array) =>
    `${sumOf(bytes)}\n` === execFileSync('cksum', { input: bytes, encoding: 'utf8' });
  fc.assert(fc.property(fc.uint8Array({ maxLength: 70_000, size: 'max' }), agrees), {
    seed: 1,
    numRuns: 10,
    examples: [[new Uint8Array()]],
  });
});

describe('a try is stopped', () => {
  const stubborn = 'trap "" TERM; sleep 300 & echo $!; hw event up; wait';

  test('at its time limit, even while no agent runs', async () => {
    const site = new TestSite();
    const id = site.launch(stubborn, { timeSeconds: 1 });
    const { job } = await site.heard(id, 'started');
    await site.agent.stop();
    await until(() => !isAlive(Number(job)));
    site.start();
    expect((await site.heard(id, 'ended')).failure).toMatchObject({
      kind: 'time',
      cause: 'ran past its time limit of 1 s',
    });
  });

  test('by KILL if it ignores TERM, with its children', async () => {
    const site = new TestSite();
    const id = site.launch(stubborn);
    await site.heard(id, 'event');
    site.order({ kill: [id] });
    expect((await site.heard(id, 'ended')).exitCode).toBe(137);
    expect(isAlive(Number(site.stdout(id)))).toBe(false);
  });

  test('by TERM first, and has failed even if it then exits 0', async () => {
    const site = new TestSite({ config: { killGraceMs: 600_000 } });
    const id = site.launch(`trap "echo tidied; exit 0" TERM; hw event up; ${awaiting('never')}`);
    await site.heard(id, 'event');
    site.order({ kill: [id] });
    expect(await site.heard(id, 'ended')).toMatchObject({ exitCode: 0, failure: { cause: 'stopped by SIGTERM' } });
    expect(site.stdout(id)).toBe('tidied\n');
  });

  test('not at all if it ends within its time limit', async () => {
    expect((await new TestSite().run('true', { timeSeconds: 600 })).failure).toBeUndefined();
  });
});

describe('a question', () => {
  test('reads output from any offset', async () => {
    const site = new TestSite();
    const { launch } = await site.run('printf 0123456789; printf E >&2');
    const reads = [
      { launch, stream: 'stdout', offset: 2, maxBytes: 3 },
      { launch, stream: 'stdout', offset: -4, maxBytes: 99 },
      { launch, stream: 'stderr', offset: -99, maxBytes: 99 },
      { launch, stream: 'stdout', offset: 10, maxBytes: 99 },
      { launch: 999, stream: 'stdout', offset: 0, maxBytes: 99 },
    ] as const;
    const chunks = await answerQuestion({ kind: 'output', uid: RUN.uid, reads: [...reads] }, site);
    expect(chunks.map(({ base64, next, size }) => [atob(base64), next, size])).toEqual([
      ['234', 5, 10],
      ['6789', 10, 10],
      ['E', 1, 1],
      ['', 10, 10],
      ['', 0, 0],
    ]);
    await expect(answerQuestion({ kind: 'output', uid: '../x', reads: [...reads] }, site)).rejects.toThrow('uid');
  });

  test('names what is wrong with a sheet', async () => {
    const site = new TestSite();
    site.put('changed.csv', 'id\n1\n');
    const sheets = [{ path: 'absent.csv' }, { path: '.' }, { path: 'changed.csv', sum: '1 1' }];
    const seen = await answerQuestion({ kind: 'look', look: { workdir: '.', sheets, paths: [] } }, site);
    expect(Object.values(seen.sheets).map((sheet) => 'problems' in sheet && sheet.problems[0]?.cause)).toEqual([
      'there is no such file',
      expect.stringContaining('EISDIR'),
      'it has changed since its task wrote it',
    ]);
  });
});

test('a watched file is reported once it exists', async () => {
  const site = new TestSite();
  site.put('early');
  await site.agent.quiet();
  site.order({ watch: ['early', 'late'] });
  await site.agent.quiet();
  site.put('late');
  await until(() => site.batches.length === 2);
  expect(site.batches.map((batch) => batch.found)).toEqual([['early'], ['late']]);
});
