import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../support/workspace.ts';

test('every command is in the reference, and its help has an example of it', async ({ workspace }) => {
  const reference = readFileSync('docs/commands.md', 'utf8');
  const listed = (await workspace.output('--help')).split('Commands:')[1] ?? '';
  const commands = [...listed.matchAll(/^ {2}(\w+)/gm)].map(([, name = '']) => name).filter((name) => name !== 'help');

  expect(commands).toContain('run');
  for (const command of commands) {
    expect(reference).toContain(`\`${command}\``);
    expect(await workspace.output(command, '--help')).toMatch(new RegExp(`Example:\\n {2}headwater ${command}\\b`));
  }
});
