import { describe, expect } from 'vitest';
import { test } from '../support/workspace.ts';

describe.concurrent('a run is refused with exit 2, its place and a remedy, before anything runs', () => {
  const cases: [string, string, string[], RegExp][] = [
    ['a cycle', 'a: { needs: [b] }\n  b: { needs: [a] }', [], /flow\.yaml:[34].*cycle.*(a -> b -> a|b -> a -> b)/],
    ['an unknown need', 'align: { needs: [frist] }', [], /flow\.yaml:3.*"frist"[\s\S]*"first"/],
    ['an unknown field', 'align: { cpu: 2 }', [], /flow\.yaml:3.*"cpu"[\s\S]*"cpus"/],
    ['too many cpus', 'big: { cpus: 3, run: "true" }', ['-j', '2'], /flow\.yaml:3.*too big[\s\S]*-j 3/],
    ['too much memory on a retry', 'big: { memory: [1M, 900T], retries: 1, run: "true" }', [], /flow\.yaml:3.*memory/],
    ['an id that could leave its folder', 'a: { run: "true" }', ['--id', '../up'], /cannot be a run's id/],
    ['a parameter that it lacks', 'a: { run: "true" }', ['-p', 'x=1'], /no parameter "x"/],
  ];
  for (const [title, tasks, flags, message] of cases) {
    test(title, async ({ workspace }) => {
      workspace.write('flow.yaml', `tasks:\n  first: { run: touch never }\n  ${tasks}\n`);

      const { exitCode, stderr } = await workspace.run(...flags);

      expect([exitCode, stderr]).toEqual([2, expect.stringMatching(message)]);
      expect([workspace.exists('never'), workspace.exists(`.headwater/runs/${workspace.id}`)]).toEqual([false, false]);
    });
  }
});

test('a command on a run that does not exist says so, and leaves no run behind', async ({ workspace }) => {
  for (const command of ['resume', 'cancel', 'status']) {
    expect(await workspace.headwater(command, 'nope')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('no run "nope"'),
    });
  }
  expect(workspace.exists('.headwater/runs/nope')).toBe(false);
});
