import { mkdirSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MARK, parseStatus } from '../../agent/spool/status-lines.ts';
import { Thinning, type Update } from '../../agent/tries/thinning.ts';
import { awaiting, TestSite, until } from './site.ts';

const signalsOf = (site: TestSite) =>
  site.reports.flatMap(({ launch: _, atUs: __, ...rest }) => ('line' in rest && rest.kind !== 'started' ? [rest] : []));

test('signals arrive in order while the try runs, with their text as it was', async () => {
  const site = new TestSite();
  const script = `hw init; hw event ready; hw meter hour 007; hw meter hour -1; hw label note "$TEXT" end; hw event ready clear`;
  const id = site.launch(`${script}; ${awaiting('never')}`, { env: { TEXT: 'a\tb\n\\n $(x) é' } });
  await until(() => site.of(id, 'event').length === 2);
  expect(signalsOf(site)).toEqual([
    { line: 2, kind: 'child', command: 'init', text: '' },
    { line: 3, kind: 'event', name: 'ready', set: true },
    { line: 4, kind: 'meter', name: 'hour', value: 7 },
    { line: 5, kind: 'meter', name: 'hour', value: -1 },
    { line: 6, kind: 'label', name: 'note', text: 'a\tb\n\\n $(x) é end' },
    { line: 7, kind: 'event', name: 'ready', set: false },
  ]);
});

test('a label cannot forge a line', async () => {
  const { failure } = await new TestSite().run('hw label a "$TEXT"; exit 1', {
    env: { TEXT: `\n${MARK}exit\t1\t0\n` },
  });
  expect(failure?.cause).toBe('exit code 1');
});

test('signals sent while no agent runs arrive later, and none twice', async () => {
  const site = new TestSite();
  const id = site.launch(`hw event first; ${awaiting('go')}; hw meter hour 24; hw event last; touch over`);
  await site.heard(id, 'event');
  await site.agent.stop();
  site.put('go');
  await until(() => site.has('over'));
  site.start();
  await site.heard(id, 'ended');
  expect(site.reports.map((report) => report.kind)).toEqual(['started', 'event', 'meter', 'event', 'ended']);
});

test.each([
  ['hw meter hour 1.5', 'the meter hour takes one integer, not "1.5"'],
  ['hw event', 'a signal needs a name of one word'],
  ['hw event a maybe', 'an event is "set" or "clear"'],
  ['hw evnt a', 'there is no command "evnt"'],
  ['hw add absent.yaml', 'cannot read absent.yaml'],
  ['hw wait', 'at least one need'],
  ['hw wait "a b c"', '"a b c" is not a need'],
  ['echo "tasks: { a: { rnu: x } }" | hw add -', 'rnu'],
  ['echo "tasks: { a: { script: absent.sh } }" | hw add -', 'there is no such file'],
  ['env -u HEADWATER_STATUS hw event a', 'from inside a task'],
])('%s exits 2 and says why', async (script, why) => {
  const site = new TestSite({ cores: 1 });
  expect(await site.run(script)).toMatchObject({ exitCode: 2, failure: { stderr: expect.stringContaining(why) } });
  expect(signalsOf(site)).toEqual([]);
});

describe('a flood of updates', () => {
  test('is thinned, keeping the peak and the last', async () => {
    const site = new TestSite();
    const flood =
      'hw meter n 1; line=$(tail -1 "$HEADWATER_STATUS"); { seq 2 10000; seq 9999 -1 5; } | sed "s/^/${line%1}/"';
    const id = site.launch(`{ ${flood}; } >> "$HEADWATER_STATUS"; ${awaiting('never')}`);
    await until(() => site.of(id, 'meter').at(-1)?.line === 19_996);
    const values = site.of(id, 'meter').map((report) => report.value);
    expect(values.slice(0, 100)).toEqual(Array.from({ length: 100 }, (_, index) => index + 1));
    expect([Math.max(...values), values.at(-1), values.length < 400]).toEqual([10_000, 5, true]);
  });

  test('keeps its order, each peak and each last value, however it is timed', () => {
    const step = fc.record({ name: fc.constantFrom('a', 'b'), value: fc.integer(), pauseMs: fc.nat(30) });
    const holds = (steps: { name: string; value: number; pauseMs: number }[]) => {
      const thinning = new Thinning();
      let nowMs = 0;
      const passed = steps.flatMap(({ name, value, pauseMs }, line) => {
        nowMs += pauseMs;
        return thinning.add({ kind: 'meter', launch: 1, atUs: 0, line, name, value }, nowMs);
      });
      const all = [...passed, ...thinning.release()] as (Update & { value: number })[];
      const summary = (updates: { name: string; value: number }[]) =>
        ['a', 'b'].map((name) => {
          const values = updates.filter((update) => update.name === name).map((update) => update.value);
          return [Math.max(...values), values.at(-1)];
        });
      expect(summary(all)).toEqual(summary(steps));
      expect(all.every((update, index) => update.line > (all[index - 1]?.line ?? -1))).toBe(true);
      expect(all.length).toBeLessThanOrEqual(104 + (4 * nowMs) / 1000);
    };
    fc.assert(fc.property(fc.array(step, { maxLength: 600, size: 'max' }), holds), { seed: 1, numRuns: 30 });
  });
});

test('hw add sends the tasks with their scripts, and returns with the answer', async () => {
  const site = new TestSite();
  mkdirSync(site.path('more'));
  site.put('more/tasks.yaml', 'tasks:\n  extra: { script: extra.sh }\n');
  site.put('more/extra.sh', 'echo extra\n');
  const id = site.launch('hw add more/tasks.yaml; hw event after; hw add more/tasks.yaml');
  const { ask, tasks } = await site.heard(id, 'add');
  expect([tasks, site.of(id, 'event')]).toMatchObject([[{ name: 'extra', script: 'echo extra\n' }], []]);
  site.order({ answers: [{ launch: id, ask, exitCode: 0 }] });
  const second = await until(() => site.of(id, 'add')[1]);
  site.order({ answers: [{ launch: id, ask: second.ask, exitCode: 2, refusal: 'that name is taken' }] });
  expect(await site.heard(id, 'ended')).toMatchObject({ exitCode: 2, failure: { stderr: 'hw: that name is taken' } });
});

test('hw wait lends its core, to a later agent too, and goes on only when it has it back', async () => {
  const site = new TestSite({ cores: 1 });
  const driver = site.launch('hw wait work "model:hour >= 12"; echo driver >> order');
  const { ask, needs } = await site.heard(driver, 'wait');
  expect(needs).toMatchObject([{ task: 'work' }, { task: 'model', until: { kind: 'meter', name: 'hour' } }]);
  await site.agent.stop();
  site.start();
  await site.heard(site.launch(`${awaiting('go')}; echo work >> order`), 'started');
  site.order({ answers: [{ launch: driver, ask, exitCode: 0 }] });
  const later = site.launch('echo later >> order');
  await site.agent.quiet();
  site.put('go');
  await site.heard(later, 'ended');
  expect(site.read('order')).toBe('work\ndriver\nlater\n');
});

describe('ecflow_client', () => {
  const head = `set -eux
    export ECF_PORT=$ECF_PORT ECF_HOST=$ECF_HOST ECF_NAME=$ECF_NAME ECF_PASS=$ECF_PASS ECF_TRYNO=$ECF_TRYNO
    ecflow_client --init=$ECF_RID
    failed() { set +e; wait; ecflow_client --abort=trap; trap 0; exit 0; }
    trap failed 0 1 2 3 15`;
  const tail = 'wait; ecflow_client --complete; trap 0; exit 0';

  test('runs a job with the usual head and tail, whose trap is a failure though it exits 0', async () => {
    const site = new TestSite({ ecflow: true });
    const good = await site.run(`${head}\necho $ECF_NAME $ECF_TRYNO\n${tail}`, { node: 'gfs.post', try: 2 });
    expect([good.failure, good.stdout]).toEqual([undefined, '/suite/gfs/post 2\n']);
    expect(await site.run(`${head}\nfalse\n${tail}`)).toMatchObject({
      exitCode: 0,
      failure: { cause: 'aborted: trap' },
    });
  });

  test.each(['=', ' '])('takes every child command with %j', async (joint) => {
    const site = new TestSite({ ecflow: true });
    const calls = [
      'init=7',
      'event=e',
      'event=e clear',
      'meter=m -3',
      'label=l two --words',
      'msg="a b"',
      'abort="a=b c"',
    ];
    await site.run(
      `${calls.map((call) => `ecflow_client --${call.replace('=', joint)}`).join('\n')}\necflow_client --abort`,
    );
    expect(signalsOf(site)).toMatchObject([
      { command: 'init', text: '7' },
      { name: 'e', set: true },
      { name: 'e', set: false },
      { name: 'm', value: -3 },
      { name: 'l', text: 'two --words' },
      { command: 'msg', text: 'a b' },
      { command: 'abort', text: 'a=b c' },
      { command: 'abort', text: '' },
    ]);
  });

  test('does nothing under NO_ECF, and refuses commands for a server', async () => {
    const site = new TestSite({ ecflow: true });
    const { failure } = await site.run('NO_ECF=1 ecflow_client --abort; ecflow_client --requeue=/a');
    expect(failure).toMatchObject({ cause: 'exit code 1', stderr: expect.stringContaining('"--requeue"') });
  });

  test('is not put on the PATH of other workflows', async () => {
    const site = new TestSite();
    expect((await site.run('ls "${PATH%%:*}"')).stdout).toBe('hw\n');
  });
});

describe('a status file', () => {
  const wholeLine = fc.constantFrom('exit\t1.5\t127', 'meter\t1,5\tn\t120', 'label\t2\tl\té\\n', 'usage\t1\t2\t3');
  const line = wholeLine.map((text) => `${MARK}${text}\n`);
  const entriesOf = (text: string | Buffer) => parseStatus(Buffer.from(text)).entries;
  const check = (property: fc.IProperty<unknown[]>) => fc.assert(property, { seed: 1, numRuns: 300 });

  test('gives the same entries wherever a read happens to end', () => {
    const holds = (lines: string[], cut: number, zeros: number) => {
      const bytes = Buffer.from(lines.join(''));
      const first = parseStatus(
        Buffer.concat([bytes.subarray(0, cut), Buffer.alloc(zeros), bytes.subarray(zeros ? cut + zeros : Infinity)]),
      );
      expect([...first.entries, ...entriesOf(bytes.subarray(first.length))]).toEqual(lines.flatMap(entriesOf));
    };
    check(fc.property(fc.array(line), fc.nat(200), fc.nat(3), holds) as never);
  });

  test('never takes a line that was cut short for a whole one', () => {
    const holds = (torn: string, cut: number, next: string) =>
      void expect(entriesOf(torn.slice(0, cut % torn.length) + next)).toEqual(entriesOf(next));
    check(fc.property(line, fc.nat(), line, holds) as never);
  });

  test('may hold anything without giving a number that is none', () => {
    const kinds = ['claim', 'exit', 'meter', 'usage', 'memory', 'add', 'wait', 'child', 'inputs', '__proto__'];
    const field = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('', '1', '-1', '1e999', 'local', '../x'));
    const holds = (kind: string, fields: string[]) => {
      for (const entry of entriesOf(`${MARK}${[kind, ...fields].join('\t')}\n`)) {
        expect(JSON.stringify(entry ?? {})).not.toMatch(/":null|"ask":"\.\.|"group":(-1|1),/);
      }
    };
    check(fc.property(fc.constantFrom(...kinds), fc.array(field), holds) as never);
  });
});
