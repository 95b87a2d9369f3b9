import type { Command } from 'commander';
import { withExamples } from '../example.ts';
import { paramOption } from './flags.ts';

export function addWorkflowCommands(program: Command, importer: Command): void {
  const init = program
    .command('init')
    .description('Write a small workflow to start from, with its sheet and the schema for editors')
    .argument('[folder]', 'where to write them', '.')
    .action(async (folder) => (await import('../workflows/init.ts')).init(folder));
  withExamples(init, 'init my-pipeline');

  const validate = program
    .command('validate')
    .description('Check a workflow and print its joins')
    .argument('<file>', 'a workflow in YAML, JSON or TypeScript')
    .addOption(paramOption())
    .option('--json', 'print JSON')
    .action(async (file, flags) => (await import('../workflows/validate.ts')).validate(file, flags));
  withExamples(validate, 'validate pipeline.yaml -p sheet=samples.csv');

  const wfformat = importer
    .command('wfformat')
    .description('Print a workflow with the DAG of a WfCommons instance')
    .argument('<file>', 'WfFormat JSON')
    .option('--command <command>', 'what every task runs', 'true')
    .action(async (file, { command }) => (await import('../workflows/wfformat.ts')).importWfFormat(file, command));
  withExamples(wfformat, `import wfformat montage.json --command 'touch "$HEADWATER_NODE.done"' > montage.yaml`);
}
