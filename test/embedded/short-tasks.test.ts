import { describe, expect } from 'vitest';
import { awaitFile, test, type Workspace } from '../support/workspace.ts';

// Very short tasks are handed to a launcher many at a time. None of that may show.

function writeScatter(workspace: Workspace, at60: string): void {
  workspace.workflow(`
    tasks:
      step:
        each: { range: [1, 200] }
        env: { STEP: "{{ key }}" }
        run: 'echo "$STEP" >> ledger; if test "$STEP" = 60; then ${at60}; elif test "$STEP" = 61; then : > go; fi'
  `);
}

const upTo = (last: number) => Array.from({ length: last }, (_, index) => String(index + 1));

describe.concurrent('among very short tasks', () => {
  for (const failure of ['exit 1', 'hw abort']) {
    test(`nothing starts after a failure by ${failure}`, async ({ workspace }) => {
      writeScatter(workspace, failure);

      expect([(await workspace.run('-j', '1')).exitCode, workspace.lines('ledger')]).toEqual([1, upTo(60)]);
    });
  }

  for (const [cores, long] of [
    ['2', awaitFile('go')],
    ['1', 'hw wait "step[61]"'],
  ] as const) {
    test(`a long one holds up none of the others, at -j ${cores}`, async ({ workspace }) => {
      writeScatter(workspace, long);

      expect((await workspace.run('-j', cores)).exitCode).toBe(0);
      expect(workspace.lines('ledger').sort()).toEqual(upTo(200).sort());
    });
  }
});

test('each try of one launcher keeps its own time limit, and has no descriptor of the guard', async ({ workspace }) => {
  workspace.workflow(`
    tasks:
      first: { time: 1h, run: 'ls /proc/self/fd > first' }
      second: { needs: [first], time: 1h, run: 'ls /proc/self/fd > second' }
      third: { needs: [second], time: 1s, run: sleep 170 }
  `);

  expect(await workspace.run('-j', '1')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/third.*time limit/),
  });
  // The first was forked before there was a guard.
  expect(workspace.lines('second')).toEqual(workspace.lines('first'));
});

test('a command that ends just as its wrapper is warned of a suspension keeps its exit code', async ({ workspace }) => {
  workspace.workflow('tasks: { step: { each: { range: [1, 100] }, run: "kill -USR1 $PPID; exit 0" } }');

  expect((await workspace.run('-j', '8')).exitCode).toBe(0);
});
