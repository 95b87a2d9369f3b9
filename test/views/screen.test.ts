import { execa, execaSync } from 'execa';
import { describe, expect } from 'vitest';
import { headwaterBin } from '../support/bin.ts';
import { available } from '../support/requires.ts';
import { test, type Workspace } from '../support/workspace.ts';

const FLOW = String.raw`
  tasks:
    noisy:
      run: hw label note $'\e]0;title\a'; printf '\e]0;title\a\xff\n' | tee /dev/stderr; seq 200000; exit 1
`;

function inShell(workspace: Workspace, program: string, ...flags: string[]) {
  const env = {
    HW: headwaterBin,
    RUN: workspace.id,
    HEADWATER_STACK: '',
    TERM: 'xterm',
    NO_COLOR: '1',
    SHELL: '/bin/sh',
  };
  return execa(program, flags, { cwd: workspace.folder, env, reject: false, stdin: 'ignore', encoding: 'latin1' });
}

const hasScript = execaSync('script', ['-qec', 'true', '/dev/null'], { reject: false }).exitCode === 0;

describe.runIf(available("util-linux's script", hasScript))('in a terminal', () => {
  test("no command lets a task's escapes through", async ({ workspace }) => {
    workspace.workflow(FLOW.replace('seq 200000; ', ''));
    const commands = [
      'run flow.yaml --id $RUN',
      'status $RUN',
      'why $RUN noisy',
      'logs $RUN',
      'trace $RUN',
      'export $RUN --format ecflow',
    ];

    for (const command of commands) {
      const { stdout } = await inShell(workspace, 'script', '-qec', `"$HW" ${command}`, '/dev/null');
      expect(stdout, command).toContain(String.raw`\x1b]0;title\x07`);
      expect(stdout, command).not.toContain('\x1b]');
    }
  });
});

test('a pipe gets the very bytes, and may close early', async ({ workspace }) => {
  workspace.workflow(FLOW);
  await workspace.run();

  expect(await inShell(workspace, 'bash', '-o', 'pipefail', '-c', '"$HW" logs $RUN noisy | head -1')).toMatchObject({
    exitCode: 0,
    stdout: '\x1b]0;title\x07\xff',
    stderr: '',
  });
});

test.for(['--help', '--version', 'status --help', 'ls', 'run flow.yaml --dry-run', 'run flow.yaml'])(
  '"%s" succeeds with no one to read it',
  async (command, { workspace }) => {
    workspace.workflow('tasks: { a: { run: "true" } }');
    const unread = `exec 3> >(:); wait $!; "$HW" ${command} >&3 2>&3`;

    expect((await inShell(workspace, 'bash', '-c', unread)).exitCode).toBe(0);
  },
);

test('a result that cannot be written is an error', async ({ workspace }) => {
  workspace.workflow('tasks: { a: { run: "true" } }');
  await workspace.run();

  expect(await inShell(workspace, 'bash', '-c', '"$HW" trace $RUN >/dev/full')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/^[^\n]*no space left[^\n]*$/),
  });
});
