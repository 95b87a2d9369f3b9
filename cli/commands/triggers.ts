import type { Command } from 'commander';
import { Refusal } from '../../shared/refusal.ts';
import { stackOf } from '../backend.ts';
import { withExamples } from '../example.ts';
import { paramOption } from './flags.ts';

export function addTriggerCommands(program: Command): void {
  withExamples(program.command('push'), 'push germline.yaml --stack Lab --site hpc -p quality=30')
    .description('Register a workflow with a deployment, and set up its triggers in place of its earlier ones')
    .argument('<file>', 'a workflow in YAML, JSON or TypeScript')
    .option('--site <name>', "the deployment's site, if it has more than one")
    .addOption(paramOption())
    .action(async (file, flags, command) =>
      (await import('../cloud/triggers/push.ts')).push(requireStack(command), file, flags),
    );

  withExamples(program.command('workflows'), 'workflows --stack Lab')
    .description('List the workflows that have been pushed, and their triggers')
    .option('--json', 'print JSON')
    .action(async (flags, command) =>
      (await import('../cloud/triggers/list.ts')).listWorkflows(requireStack(command), flags),
    );

  withExamples(program.command('unpush'), 'unpush germline --stack Lab')
    .description('Remove a pushed workflow and its triggers; its runs stay')
    .argument('<name>')
    .action(async (name, _flags, command) =>
      (await import('../cloud/triggers/push.ts')).unpush(requireStack(command), name),
    );
}

function requireStack(command: Command): string {
  const stack = stackOf(command);
  if (stack) return stack;
  throw new Refusal({
    cause: `"${command.name()}" acts on a deployment`,
    remedy: 'Name it with --stack, or set HEADWATER_STACK.',
  });
}
