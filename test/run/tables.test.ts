import { expect, test } from 'vitest';
import { compileAddition } from '../../shared/workflow/addition.ts';
import { definitionOf, GivenRun } from './support.ts';

test('a table that is made anew is not read while a task that one of its rows added is running', () => {
  const run = new GivenRun(`
tables:
  parts: { from: "{{ tasks.split.outputs.PARTS }}", key: part }
tasks:
  split: { outputs: { PARTS: parts.csv }, run: split }
  call: { each: parts, run: call }`);
  const tasks = compileAddition('tasks: { added: { run: work } }', () => '');
  run.starts('split', { kind: 'ended' });
  run.shows({ 'parts.csv': 'part\nold\n' });
  run.starts('call[old]', { kind: 'add', line: 2, ask: '1', tasks }, { kind: 'ended' });
  run.starts('added');
  run.command({ kind: 'rerun', nodes: ['split'] });

  run.starts('split', { kind: 'ended' });
  expect(run.state.facts.look).toBeUndefined();

  run.reports('added', { kind: 'ended' });
  run.shows({ 'parts.csv': 'part\nnew\n' });
  expect(run.statuses()).toEqual({ split: 'done', 'call[new]': 'ready' });
});

test('the site is told which try wrote a table that a reload defines, since that try took no sum', () => {
  const split = 'tasks:\n  split: { outputs: { PARTS: parts.csv }, run: split }\n  other: { run: other }';
  const run = new GivenRun(split);
  run.starts('split', { kind: 'ended' });
  const table = 'tables: { parts: { from: "{{ tasks.split.outputs.PARTS }}", key: part } }';
  const definition = definitionOf(`${table}\n${split}\n  call: { each: parts, run: call }`);
  run.command({ kind: 'reload', definition });

  expect(run.state.facts.look?.look.sheets).toEqual([{ path: 'parts.csv', writer: { launch: 1 } }]);
});
