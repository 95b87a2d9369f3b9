import { expect, test } from 'vitest';
import { graphOf, refusalOf } from './support.ts';

const task = (...lines: string[]) => `tasks:\n  a:\n    run: work\n${lines.map((line) => `    ${line}\n`).join('')}`;
const WRITER = '  w: { each: [x, y], run: work, outputs: { O: "{{ key }}" } }\n';

test.each([
  // What is written, then the place, cause and remedy that its message must hold.
  ['', '1:1', 'there are no tasks', 'tasks: {'],
  ['- a', '1:1', 'cannot be a list', 'a mapping'],
  ['{"tasks": {"a": {"run": null}}}', '1:', '"run" cannot be null', 'Leave it out'],
  ['```yaml\ntasks: {}\n```', '1:', 'not valid YAML', '```'],
  ['tasks: [a]', '1:1', '`tasks` is a list', 'by its name'],
  ['task: {}', '1:1', 'no field "task"', '"tasks"'],
  ['tasks:\n  a: echo', '2:3', '"a" cannot be "echo"', 'a mapping'],
  ['tasks:\n  a: {}\n  a: {}', '3:3', 'duplicate', 'Rename'],
  ['tasks:\n\ta: {}', '2:1', 'not valid YAML', 'spaces'],
  ['tasks:\n  a/b: {}', '2:3', '"a/b"', 'letters, digits'],
  ['tasks: { a: {} }\n---\ntasks: { b: {} }', '1:1', 'several YAML documents', '---'],
  ['on_failure: continu\ntasks: { a: {} }', '1:1', '"continu"', '"continue"'],
  ['defaults:\n  limit: db\ntasks: { a: { run: x } }', '2:3', 'no limit "db"', 'Declare it'],
  ['params: { n: { type: integer, default: x } }', '1:31', 'cannot be "x"', 'whole number'],
  ['tables: { p: { from: q, key: k }, q: { from: p, key: k } }\ntasks: { a: {} }', '1:40', 'p -> q -> p', 'a file'],
  ['on: { cron: "0 0 * * *", params: { x: 1 } }', '1:36', 'no parameter "x"', 'Declare it'],
  ['tasks: { a: { outputs: { O: x } } }', '1:10', 'outputs but no command', '`run`'],
  [task('retrys: 2'), '4:5', 'no field "retrys"', '"retries"'],
  [task('script: s.sh'), '4:5', '`run` and `script`', 'Keep one'],
  [task('memory: 16'), '4:5', '"16"', '16G'],
  [task('time: 4:00'), '4:5', '"4:00"', '1h30m'],
  [task('cpus: [1, 0]'), '4:15', '"0"', 'from 1'],
  [task('cpus: "{{ params.n }}"'), '4:5', '"cpus"', 'takes no lookups'],
  [task('queue: "a; b"'), '4:5', '"a; b"', 'one name'],
  [task('options: ["-l gpu=1"]'), '4:16', '"-l gpu=1"', '[-l, gpu=1]'],
  [task('env:', '  X: {{ params.x }}'), '5:', 'not valid YAML', 'in quotes'],
  [task('env: { X: [1] }'), '4:12', '"X" cannot be a list', 'a single value'],
  [task('env: { X: "{{ sample }}" }'), '4:12', 'is not a lookup', 'row.COLUMN'],
  [task('env: { X: "{{ key }}" }'), '4:12', 'has no rows', '`each`'],
  [task('env: { X: "{{ event.url }}" }'), '4:12', 'no meaning here', 'params.NAME'],
  [task('env: { X: "a\\0" }'), '4:12', 'NUL', 'Remove'],
  [task(`env: { X: ${'é'.repeat(70_000)} }`), '4:12', '127 KiB', 'a file'],
  [task('env: { HEADWATER_TRY: 1 }'), '4:12', 'HEADWATER_', 'Rename'],
  [task('env: { BASH_ENV: x }'), '4:12', 'bash itself', 'Rename'],
  [task('env: { __proto__: x }'), '4:12', '__proto__', 'Rename'],
  [task('inputs: { PATH: x }'), '4:15', 'bash itself', 'Rename'],
  [task('inputs: { X: { optional: true } }'), '4:15', '"path" is missing', 'a single value'],
  [task('env: { X: 1 }', 'inputs: { X: x }'), '5:15', 'in both', 'Rename'],
  [task('inputs: { I: ./x }', 'outputs: { O: /work/x }'), '4:15', 'both an input and an output', 'another path'],
  [task('each: [p, q]', 'outputs: { O: x }'), '5:16', 'a[p] and a[q] both have the output', '{{ key }}'],
  [task('outputs: { O: ./d/../x }') + WRITER, '5:44', 'a and w[x] both have', 'its own'],
  [task('each: [p]', 'env: { X: "{{ row.itme }}" }'), '5:12', 'no column "itme"', '"item"'],
  [task('each: []'), '4:5', 'no rows', '`when`'],
  [task('each: { range: [5, 1] }'), '4:5', 'no rows', 'Swap'],
  [task('each: { product: [[a_b, a], [c, b_c]] }'), '4:5', 'the key "a_b_c"', 'Change'],
  [task('each: { range: [1, 999999999999] }'), '4:5', 'the limit for a run is 2,000,000', 'split'],
  [task('each: { product: [{ range: [1, 9999] }, { range: [1, 9999] }] }'), '4:5', '99,980,001 nodes', 'split'],
  [`${task('needs: [w, alig]')}${WRITER}  align: {}`, '4:16', 'no task "alig"', '"align"'],
  [`${task('needs: gfs')}  gfs.one: {}`, '4:5', 'no task "gfs"', '"gfs.*"'],
  [task('needs: b c'), '4:5', 'is not a need', '[a, b]'],
  [task('needs: [{ tsk: b }]'), '4:15', 'no field "tsk"', '"task"'],
  [task('needs: ["w[z]"]') + WRITER, '4:14', 'no key "z"', '"x", "y"'],
  [task('needs: ["w:m >= 1.5"]') + WRITER, '4:14', '"1.5"', 'whole number'],
  [task('needs: [{ at: noon }]'), '4:13', '"noon" is not a time', '06:30'],
  [task('needs: [a]'), '4:13', 'cycle, each needing the next: a -> a', 'Remove'],
  [`${task('needs: [g.*]')}  g.b: { needs: [{ any: [a] }] }`, '4:13', 'a -> g.* -> g.b -> a', 'Remove'],
  [task('inputs: { I: "{{ tasks.w.outputs.O }}" }') + WRITER, '4:15', 'selects 2 nodes', '`lists`'],
  [task('lists: { L: "{{ tasks.w.outputs.OO }}" }') + WRITER, '4:14', 'no output "OO"', '"O"'],
  [task('lists: { L: "{{ tasks.w.outputs.O }}\\n" }') + WRITER, '4:14', 'line break', 'one path a line'],
  [task('when: "{{ tasks.w.outputs.O }}"') + WRITER, '4:5', 'never what is in it', 'a parameter'],
  [task(`needs: ${'['.repeat(5000)}`), '4:', 'nested more than 32', 'Flatten'],
  ['tasks: &loop { a: *loop }', '1:', 'nested more than 32', 'Flatten'],
])('mistake %# is refused with its place, cause and remedy', (yaml, place, cause, remedy) => {
  const [first, second] = refusalOf(() => graphOf(yaml)).split('\n');
  expect(first).toContain(`flow.yaml:${place}`);
  expect(first).toContain(cause);
  expect(second).toContain(remedy);
});

test('aliases that stand for a billion values are refused', () => {
  const levels = Array.from(
    { length: 9 },
    (_, level) => `l${level + 1}: &l${level + 1} [${Array(10).fill(`*l${level}`)}]`,
  );
  expect(refusalOf(() => graphOf(`l0: &l0 x\n${levels.join('\n')}`))).toContain('with its aliases written out');
});

test('mistakes in several tasks are shown together', () => {
  expect(refusalOf(() => graphOf('tasks:\n  a: { cpus: x }\n  b: { rn: y }'))).toMatch(/:2:8.*:3:8/s);
});
