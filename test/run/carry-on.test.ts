import { expect, test } from 'vitest';
import type { Resume } from '../../shared/protocol/commands.ts';
import { definitionOf, GivenRun } from './support.ts';

const YAML = `
tasks:
  first: { inputs: { IN: in.txt }, outputs: { OUT: out.txt }, run: work }
  second: { needs: [first], run: work }`;
const resume: Resume = { kind: 'resume', definition: definitionOf(YAML), options: {} };

function halfDone(): GivenRun {
  const run = new GivenRun(YAML);
  run.starts('first', { kind: 'ended', inputs: { 'in.txt': 'old' } });
  return run;
}

test("a resume of a live attempt looks at its done nodes' files, and carries on if they stand", () => {
  const run = halfDone();

  expect(run.command(resume)).toMatchObject({ kind: 'look', look: { paths: ['in.txt', 'out.txt'] } });
  expect(run.command(resume, { sheets: {}, files: { 'in.txt': 'old', 'out.txt': 'made' } })?.kind).toBe('accepted');
});

test.each([
  [{ 'in.txt': 'new', 'out.txt': 'made' }, 'input changed: IN (in.txt) was old, now new'],
  [{ 'in.txt': 'old', 'out.txt': null }, 'output missing: OUT (out.txt)'],
])('it is refused if the site shows %o', (files, reason) => {
  const cause = `attempt 1 of run "demo" has not ended, and first would have to run again (${reason})`;

  expect(halfDone().command(resume, { sheets: {}, files })).toMatchObject({ code: 'changed', problems: [{ cause }] });
});

test('a node that was done only after the look is not looked at again', () => {
  expect(halfDone().command(resume, { sheets: {}, files: {} })?.kind).toBe('accepted');
});
