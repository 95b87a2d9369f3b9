import type { Command } from 'commander';
import { stackOf } from '../backend.ts';
import { withExamples } from '../example.ts';
import { asAgentCommand } from './agent.ts';

export function addCloudCommands(program: Command): void {
  const collect = (value: string, earlier: string[] = []) => [...earlier, value];

  withExamples(program.command('deploy'), 'deploy --site hpc', 'deploy --stack Lab --site hpc --site annex --yes')
    .description('Create or update a deployment in AWS, called Headwater unless --stack names it')
    .option('--site <name>', 'add this site; those that it already has stay', collect)
    .option('--remove-site <name>', "remove this site's queues and policy", collect)
    .option('--yes', 'do not ask before setting up CDK or changing permissions')
    .action(async (options, command) => (await import('../cloud/deploy.ts')).deploy(stackOf(command), options));

  withExamples(
    asAgentCommand(program.command('agent')),
    'agent --stack Lab --site hpc --root /shared/runs --executor sge',
    'agent --stack Lab --site hpc --root /shared/runs --config site.yaml --once',
  );

  withExamples(program.command('rebuild'), 'rebuild fc-A123 --stack Lab')
    .description("Make a run's deleted traces and summary again from its log")
    .argument('<run>')
    .action(async (runId, _options, command) => (await import('../cloud/rebuild.ts')).rebuild(stackOf(command), runId));
}
