import { expect, test } from 'vitest';
import { noticesOf } from '../../shared/run/notices.ts';
import { GivenRun } from './support.ts';

test.each([
  [{ description: 'a schedule', content: 'noon' }, true],
  [undefined, false],
])('a failure is told unasked only of a triggered run: %o', (trigger, wanted) => {
  const run = new GivenRun('tasks: { only: { run: work } }', { trigger });

  const { commit } = run.starts('only', { kind: 'ended', failure: { kind: 'exit', cause: 'exit code 3' } });

  expect(commit && noticesOf(commit)).toMatchObject([
    { on: 'failed', node: 'only', wanted },
    { on: 'failed', subject: 'demo failed', wanted },
  ]);
});
