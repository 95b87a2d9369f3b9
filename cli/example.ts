import type { Command } from 'commander';

/** Ends a command's `--help` with ways to call it. */
export function withExamples(command: Command, ...examples: string[]): Command {
  return command.addHelpText('after', `\nExample:\n${examples.map((line) => `  headwater ${line}`).join('\n')}`);
}
