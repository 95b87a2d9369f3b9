import { expect, test } from 'vitest';
import { bindParams } from '../../shared/workflow/params.ts';
import { parseDurationMs, parseMomentUs } from '../../shared/workflow/time.ts';
import { graphOf, labelsOf, nodeOf, refusalOf, START_US, valuesOf, workflowOf } from './support.ts';

const overSheet = (task: string, sheet: string) =>
  graphOf(`tables: { s: { from: /data/s.csv } }\ntasks:\n  t: { each: s, run: work, ${task} }`, {
    sheets: { s: sheet },
  });

test.each([
  ['a.fq', '/data/a.fq'],
  ['./a.fq', '/data/a.fq'],
  ['../link/a\\b.fq', '/data/../link/a\\b.fq'],
  ['/else/a.fq', '/else/a.fq'],
  ['s3://bucket//a.fq', 's3://bucket//a.fq'],
])('the cell %s is the input %s, and stays as it is in env', (cell, path) => {
  const graph = overSheet('cwd: sub, inputs: { I: "{{ row.f }}" }, env: { E: "{{ row.f }}" }', `id,f\nA,${cell}`);
  expect(valuesOf(graph, 't[A]')).toEqual({ cwd: 'sub', inputs: { I: path }, env: { E: cell } });
});

test('a cell is never read for lookups, and braces can be written', () => {
  const graph = overSheet(`env: { E: '{{ row.f }} {{ "{{" }} x }}' }`, 'id,f\nA,{{ run.id }}');
  expect(valuesOf(graph, 't[A]').env).toEqual({ E: '{{ run.id }} {{ x }}' });
});

test('an empty cell is refused as an input, unless it is optional or its node is off', () => {
  const sheet = 'id,f\nA,x\nB,';
  expect(refusalOf(() => overSheet('inputs: { I: "{{ row.f }}.bai" }', sheet))).toContain(
    'input I of t[B] (/data/s.csv:3) is empty',
  );
  const optional = overSheet('inputs: { I: { path: "{{ row.f }}", optional: true } }', sheet);
  expect(valuesOf(optional, 't[B]').inputs).toEqual({ I: '' });
  expect(nodeOf(overSheet('when: "{{ row.f }}", inputs: { I: "{{ row.f }}" }', sheet), 't[B]').off).toBe(true);
});

test('a cell that is not UTF-8 is refused only where it is used', () => {
  const sheet = 'id,note\nA,caf\uFFFD';
  expect(overSheet('cpus: 1', sheet).nodes).toHaveLength(1);
  expect(refusalOf(() => overSheet('env: { N: "{{ row.note }}" }', sheet))).toContain('not UTF-8 (/data/s.csv:2)');
});

const IN_FOLDERS = `
  defaults: { run: work }
  tasks:
    a: { cwd: one, inputs: { I: in }, outputs: { O: out } }
    b:
      cwd: two/deep
      env: { E: "--in={{ tasks.a.outputs.O }}" }
      inputs: { I: "{{ tasks.a.outputs.O }}" }
      lists: { L: "{{ tasks.a.outputs.O }}" }`;

test("a task's paths start from its cwd, and another's outputs can be reached from there", () => {
  const graph = graphOf(IN_FOLDERS);
  expect(valuesOf(graph, 'a')).toEqual({ cwd: 'one', inputs: { I: 'one/in' }, outputs: { O: 'one/out' } });
  expect(valuesOf(graph, 'b')).toMatchObject({ env: { E: '--in=/work/one/out' }, inputs: { I: 'one/out' } });
  expect(valuesOf(graphOf(IN_FOLDERS, { base: undefined }), 'b').lists).toEqual({ L: ['../../one/out'] });
});

test.each([
  ['', '/work', '/work'],
  ['', undefined, 'r1'],
  ['workdir: "out/{{ run.id }}/"', '/work', '/work/out/r1'],
  ['workdir: /scratch', '/work', '/scratch'],
])('%j from %s works in %s', (field, base, workdir) => {
  expect(graphOf(`${field}\ntasks: { a: {} }`, { base }).workdir).toBe(workdir);
});

test('a list leaves out off nodes, and with an optional need, those that are not done', () => {
  const graph = graphOf(`
    defaults: { run: work }
    tasks:
      qc: { each: [a, b, "FALSE"], when: "{{ key }}", outputs: { O: "{{ key }}" } }
      report: { needs: { task: qc, optional: true }, lists: { L: "{{ tasks.qc.outputs.O }}.txt" } }`);
  expect(labelsOf(graph, 'report')).toEqual(['qc (optional)']);
  expect(valuesOf(graph, 'report').lists).toEqual({ L: ['a.txt', 'b.txt'] });
  expect(graph.valuesOf(nodeOf(graph, 'report'), (node) => node.key !== 'a').lists).toEqual({ L: ['b.txt'] });
});

test('defaults merge variables by name, and give a checkpoint no command fields', () => {
  const { tasks } = workflowOf(`
    defaults: { needs: setup, env: { A: a, B: b }, queue: short, memory: [500M, 1.5G], time: "1-00:00:30" }
    tasks:
      setup: &common { script: s.sh, env: { B: own }, pack: 4 }
      other: { <<: *common, needs: [], time: 1h30m }
      all:`);
  expect(tasks[0]).toEqual({
    name: 'setup',
    script: 'echo s.sh',
    env: { A: 'a', B: 'own' },
    placement: { queue: 'short', pack: 4 },
    memoryMb: [500, 1536],
    timeSeconds: [86430],
  });
  expect(tasks[1]).toEqual({ ...tasks[0], name: 'other', timeSeconds: [5400] });
  expect(tasks[2]).toEqual({ name: 'all', needs: [{ kind: 'task', task: 'setup', until: { kind: 'done' } }] });
});

test('names that every object has are ordinary names', () => {
  const graph = graphOf('tasks: { __proto__: {}, constructor: { needs: __proto__ } }');
  expect(labelsOf(graph, 'constructor')).toEqual(['__proto__']);
  expect(refusalOf(() => graphOf('tasks: { a: { each: constructor } }'))).toContain('no table "constructor"');
  expect(refusalOf(() => graphOf('tasks: { a: { when: "{{ params.toString }}" } }'))).toContain('no parameter');
});

test('parameters are checked against their types, and only paths are resolved', () => {
  const workflow = workflowOf(`
    params: { n: { type: integer }, b: { type: boolean, default: no }, p: { type: path, default: d }, s: { default: 007 } }
    tasks: { a: {} }`);
  const bind = (given: Record<string, string>) => bindParams(workflow, given, (path, from) => `/${from}/${path}`);
  expect(bind({ n: '010' })).toEqual({ n: '10', b: 'false', p: '/default/d', s: '007' });
  expect(bind({ n: '1', p: 's3://b/k' }).p).toBe('s3://b/k');
  expect(refusalOf(() => bind({}))).toContain('Give it with -p n=VALUE');
  expect(refusalOf(() => bind({ n: '1.5', bb: 'x' }))).toMatch(/no parameter "bb".*cannot be "1.5"/s);
});

test("an event pattern keeps YAML's types, and nothing else does", () => {
  const { triggers } = workflowOf(`
    on: { event: { detail: { size: [{ numeric: [">", 0] }] } }, id: 007 }
    tasks: { a: {} }`);
  expect(triggers).toEqual([
    { source: { kind: 'event', pattern: { detail: { size: [{ numeric: ['>', 0] }] } } }, id: '007' },
  ]);
});

test.each([
  ['2027-03-02T06:30:15.5Z', '2027-03-02T06:30:15.500Z'],
  ['2027-03-02 06:30+05:30', '2027-03-02T01:00:00Z'],
  ['2027-03-02', '2027-03-02T00:00:00Z'],
  ['12:00', '2027-03-01T12:00:00Z'],
  ['+1d 2h', '2027-03-02T14:00:00Z'],
])('the time %s is %s', (text, time) => expect(parseMomentUs(text, START_US)).toBe(Date.parse(time) * 1000));

test.each(['2027-02-30T00:00Z', '25:00', '01/02/2027', '90', '1month', ''])('%j is no time', (text) => {
  expect([parseMomentUs(text, START_US), parseDurationMs(text)]).toEqual([undefined, undefined]);
});
