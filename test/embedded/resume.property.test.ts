import { rmSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect } from 'vitest';
import { eventually, test, Workspace } from '../support/workspace.ts';

interface Step {
  isScatter: boolean;
  /** Bit n set: it reads what step n made. */
  parents: number;
  script: number;
  value: number;
  input: number;
}

interface Pipeline {
  steps: Step[];
  rows: string[];
}

const STEPS = 5;
const step = fc.nat(STEPS - 1);
const rows = fc.shuffledSubarray(['a', 'b', 'c'], { minLength: 1 });
const edit = fc.oneof(
  fc.record({ kind: fc.constantFrom('script', 'value', 'input', 'delete'), step }),
  fc.record({ kind: fc.constant('parents'), step, parents: fc.nat(15) }),
  fc.record({ kind: fc.constant('rows'), rows }),
);
const round = fc.record({
  stop: fc.constantFrom('none', 'fail', 'cancel', 'kill'),
  at: step,
  edits: fc.array(edit, { maxLength: 3 }),
});
const history = fc.record({
  steps: fc.array(fc.record({ isScatter: fc.boolean(), parents: fc.nat(15) }), { minLength: STEPS, maxLength: STEPS }),
  rows,
  rounds: fc.array(round, { minLength: 1, maxLength: 3 }),
});

type Sampled<Arbitrary> = Arbitrary extends fc.Arbitrary<infer Value> ? Value : never;

const SEED = Number(process.env.SEED ?? 1);
const RUNS = Number(process.env.RUNS ?? 8);

describe.concurrent(`after random edits and interruptions, a resumed run's outputs equal a fresh run's (SEED=${SEED})`, () => {
  for (const [index, { steps, rows, rounds }] of fc.sample(history, { seed: SEED, numRuns: RUNS }).entries()) {
    test(`history ${index}`, async ({ workspace }) => {
      const pipeline = { steps: steps.map((made) => ({ ...made, script: 0, value: 0, input: 0 })), rows };
      write(workspace, pipeline);
      for (const [number, { stop, at, edits }] of rounds.entries()) {
        await attempt(workspace, number === 0, stop, at);
        for (const change of edits) apply(workspace, pipeline, change);
        write(workspace, pipeline);
      }
      await workspace.output('resume', workspace.id);

      const fresh = new Workspace();
      write(fresh, pipeline);
      expect((await fresh.run()).exitCode).toBe(0);
      expect(outputsOf(workspace, pipeline)).toEqual(outputsOf(fresh, pipeline));
      rmSync(fresh.folder, { recursive: true });
    });
  }
});

/** Step `at` stops the attempt that way, once it has begun to write its output, unless its result is reused. */
async function attempt(workspace: Workspace, isFirst: boolean, stop: string, at: number): Promise<void> {
  rmSync(workspace.path('hit'), { force: true });
  if (stop !== 'none') workspace.write(`${stop === 'fail' ? 'fail' : 'pause'}.${at}`);
  const run = isFirst ? workspace.run('-j', '1') : workspace.resume();
  const isHit = () => (stop === 'cancel' || stop === 'kill') && workspace.exists('hit');
  await eventually(() => expect(run.exitCode !== null || isHit()).toBe(true), 20);
  if (isHit()) run.kill(stop === 'kill' ? 'SIGKILL' : 'SIGINT');
  await run;
  for (const name of [`fail.${at}`, `pause.${at}`]) rmSync(workspace.path(name), { force: true });
}

function apply(workspace: Workspace, pipeline: Pipeline, change: Sampled<typeof edit>): void {
  if (change.kind === 'rows') {
    pipeline.rows = change.rows;
    return;
  }
  const changed = pipeline.steps[change.step] as Step;
  if (change.kind === 'parents') changed.parents = change.parents;
  else if (change.kind === 'delete')
    rmSync(workspace.path(`out/${change.step}.${changed.isScatter ? 'a' : 'all'}`), { force: true });
  else changed[change.kind]++;
}

function write(workspace: Workspace, { steps, rows }: Pipeline): void {
  const tasks = steps.map(({ isScatter, parents, script, value, input }, index) => {
    const content = `${'input '.repeat(input)}\n`;
    if (!workspace.exists(`in/${index}`) || workspace.read(`in/${index}`) !== content)
      workspace.write(`in/${index}`, content);
    const above = [...Array(index).keys()].filter((parent) => parents & (1 << parent));
    const run = [
      `echo "$HEADWATER_NODE ${script} $VALUE" | cat - "$IN" > "$OUT"`,
      `test ! -e fail.${index}`,
      `while test -e pause.${index}; do touch hit; test $SECONDS -lt 180; sleep 0.1; done`,
      ...above.map((parent) => `xargs cat < "$FROM_${parent}" | cksum >> "$OUT"`),
    ];
    const task = {
      each: isScatter ? 'rows' : undefined,
      env: { VALUE: String(value) },
      inputs: { IN: `in/${index}` },
      lists: Object.fromEntries(above.map((parent) => [`FROM_${parent}`, `{{ tasks.step${parent}.outputs.OUT }}`])),
      outputs: { OUT: `out/${index}.${isScatter ? '{{ key }}' : 'all'}` },
      run: run.join('\n'),
    };
    return [`step${index}`, task];
  });
  workspace.write('rows.csv', `id\n${rows.join('\n')}\n`);
  workspace.write(
    'flow.yaml',
    JSON.stringify({ tables: { rows: { from: 'rows.csv', key: 'id' } }, tasks: Object.fromEntries(tasks) }),
  );
}

function outputsOf(workspace: Workspace, { steps, rows }: Pipeline): string[] {
  return steps.flatMap(({ isScatter }, index) =>
    (isScatter ? rows : ['all']).map((key) => workspace.read(`out/${index}.${key}`)),
  );
}
