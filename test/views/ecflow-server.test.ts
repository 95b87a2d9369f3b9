import { cpSync, readFileSync } from 'node:fs';
import { execa, execaSync } from 'execa';
import { describe, expect } from 'vitest';
import { available } from '../support/requires.ts';
import { parseTrace, test } from '../support/workspace.ts';

const FILES = 'test/views/ecflow';
const ISOLATED = ['--map-root-user', '--net'];
const hasEcflow =
  execaSync('unshare', [...ISOLATED, 'sh', '-c', 'command -v ecflow_server && ip link set lo up'], { reject: false })
    .exitCode === 0;

/** A task's child commands and its abort's state line, less their stamps. */
function linesAbout(task: string, log: string): string[] {
  return log
    .split('\n')
    .filter((line) => line.includes(`/suite/fc/${task}`) && /chd:|try-no/.test(line))
    .map((line) => line.replace(/\[.*?\]/, ''));
}

describe.runIf(available('ecFlow in a network namespace', hasEcflow))('beside a real ecFlow server', () => {
  test('one job script gives the same child commands, for success and for failure', async ({ workspace }) => {
    cpSync(FILES, workspace.folder, { recursive: true });
    const startMs = Date.now();
    await execa('unshare', [...ISOLATED, 'bash', 'server.sh'], { cwd: workspace.folder, env: { TZ: 'EAST-8' } });
    const run = await workspace.headwater('run', 'suite.yaml', '--id', 'cycle');
    workspace.write('ours.log', await workspace.output('export', 'cycle', '--format', 'ecflow'));

    expect(run.exitCode).toBe(1);
    for (const [task, last] of [
      ['good', 'chd:complete'],
      ['bad', 'try-no: 1 reason: trap'],
    ] as const) {
      const theirs = linesAbout(task, workspace.read('server.log'));
      expect(theirs).toHaveLength(5);
      expect(theirs.at(-1)).toContain(last);
      expect(linesAbout(task, workspace.read('ours.log'))).toEqual(theirs);
    }

    const imported = parseTrace(await workspace.output('import', 'ecflow-log', 'server.log'));
    expect(
      imported
        .filter((row) => row.node_name === 'bad')
        .map(({ event, name, value, error }) => [event, name, value, error].join('|')),
    ).toEqual([
      'node.reset|||',
      'node.submit|||',
      'node.child|init||',
      'node.running|||',
      'node.label|phase|reading the day\'s "analysis"|',
      'node.event|ready|set|',
      'node.child|abort|trap|',
      'node.failed|||trap',
    ]);
    // The server's clock was eight hours ahead.
    expect(Math.round((Date.parse(imported[0]?.timestamp ?? '') - startMs) / 3_600_000)).toBeCloseTo(0);
  });
});

test('the manual shows the files that are tested', () => {
  const manual = readFileSync('docs/migrating.md', 'utf8');
  for (const name of ['head.sh', 'tail.sh', 'model.sh', 'suite.yaml'])
    expect(manual).toContain(readFileSync(`${FILES}/${name}`, 'utf8'));
});

test('a file that is no ecFlow log is refused, and nothing is printed', async ({ workspace }) => {
  workspace.write('notes.txt', 'nothing\nto see\n');

  for (const [file, cause] of [
    ['notes.txt', 'No line is a record'],
    ['absent.log', 'cannot be read'],
  ] as const) {
    expect(await workspace.headwater('import', 'ecflow-log', file)).toMatchObject({
      exitCode: 2,
      stdout: '',
      stderr: expect.stringContaining(cause),
    });
  }
});
