import { readdirSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { groupBy } from '../../shared/collections.ts';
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

test('every command line in the docs names a command, and only options that it has', async ({ workspace }) => {
  const pages = ['README.md', ...readdirSync('docs').map((name) => `docs/${name}`)].filter((path) =>
    path.endsWith('.md'),
  );
  const manual = pages.map((path) => readFileSync(path, 'utf8')).join('\n');
  const lines = [...manual.matchAll(/(?:^ *|`|&& )headwater ((?:import )?[a-z-]+)([^`#|&\n]*)/gm)];
  const byCommand = groupBy(lines, ([, command]) => command ?? '');

  expect(byCommand.size).toBeGreaterThan(10);
  for (const [command, uses] of byCommand) {
    const help = await workspace.output(...command.split(' '), '--help');
    const options = uses.flatMap(([, , rest]) => rest?.match(/(?<= \[?)--?[a-z][a-z-]*/g) ?? []);
    expect(help).toContain(`Usage: headwater ${command} `);
    expect(
      options.filter((option) => !new RegExp(` ${option}[ ,]`).test(help)),
      command,
    ).toEqual([]);
  }
});
