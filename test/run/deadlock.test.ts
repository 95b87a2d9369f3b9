import { expect, test } from 'vitest';
import { compileAddition } from '../../shared/workflow/addition.ts';
import { parseNeed } from '../../shared/workflow/need.ts';
import { GivenRun } from './support.ts';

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
