import { expect, test } from 'vitest';
import { compileAddition } from '../../shared/workflow/addition.ts';
import { parseNeed } from '../../shared/workflow/need.ts';
import { definitionOf, GivenRun } from './support.ts';

test('a cycle that runs through an "any" ends the run, and names its nodes', () => {
  const run = new GivenRun(`
tasks:
  driver: { run: drive }
  either: { needs: [{ any: [driver, "driver:never"] }], run: work }`);
  const tasks = compileAddition('tasks: { added: { needs: [either], run: work } }', () => '');
  run.starts('driver', { kind: 'add', line: 2, ask: '1', tasks });

  const { commit } = run.reports('driver', { kind: 'ended' });

  expect(commit?.events).toContainEqual({
    type: 'run.halt',
    cause: 'of a deadlock: either, added wait for each other',
  });
  expect(commit?.summary.status).toBe('failed');
  expect(run.statuses()).toEqual({ driver: 'done', either: 'skipped', added: 'skipped' });
});

/** `driver` added a task that needs `other`, and all three are done. Then `other` is given that need. */
function resumedWith(need: string): GivenRun {
  const yaml = (needs: string) => `tasks: { driver: { run: drive }, other: { needs: [${needs}], run: work } }`;
  const run = new GivenRun(yaml(''));
  const tasks = compileAddition('tasks: { added: { needs: [other], run: work } }', () => '');
  run.starts('driver', { kind: 'add', line: 2, ask: '1', tasks }, { kind: 'ended' });
  run.starts('other', { kind: 'ended' });
  run.starts('added', { kind: 'ended' });
  run.command({ kind: 'resume', definition: definitionOf(yaml(need)), options: {} });
  return run;
}

test('an adder is not reused if what it added would now make a cycle', () => {
  const { progress } = resumedWith('driver').state.net.nodes.get('driver') ?? {};

  expect(progress).toMatchObject({ status: 'ready', rerunReason: expect.stringContaining('no longer fits: cycle') });
});

test('results that could only be judged by each other are dropped', () => {
  const { net, facts } = resumedWith('{ any: [driver, "driver:started"] }').state;

  expect([net.unjudged.size, facts.look]).toEqual([0, undefined]);
  expect(net.nodes.get('other')?.progress).toMatchObject({
    status: 'ready',
    rerunReason: 'dependencies changed: they now run in a cycle',
  });
});

test('a held run that is drained tells its waiting tries that they wait in vain', () => {
  const run = new GivenRun(`
tasks:
  waiter: { run: wait }
  later: { needs: ["waiter:ready"], run: work }`);
  run.command({ kind: 'hold', nodes: [] });
  run.starts('waiter', { kind: 'wait', line: 2, ask: '1', needs: [parseNeed('later')] });
  const answers = () => run.state.net.nodes.get('waiter')?.progress.open?.answers;
  expect(answers()).toBeUndefined();

  run.command({ kind: 'cancel', drain: true });

  expect(answers()).toEqual([{ launch: 1, ask: '1', exitCode: 1, refusal: 'the run was cancelled by operator' }]);
});
