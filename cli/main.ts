import { Command, CommanderError } from 'commander';
import { version } from '../package.json';
import { Refusal } from '../shared/refusal.ts';
import { addCloudCommands } from './commands/cloud.ts';
import { addPageCommands } from './commands/pages.ts';
import { addRunCommands } from './commands/runs.ts';
import { addSiteCommands } from './commands/site.ts';
import { addTriggerCommands } from './commands/triggers.ts';
import { addViewCommands } from './commands/views.ts';
import { addWorkflowCommands } from './commands/workflows.ts';
import { withExamples } from './example.ts';
import { outliveClosedOutput } from './terminal/closed.ts';
import { safeText } from './terminal/safe.ts';

const program = new Command('headwater')
  .description('Runs DAGs of shell commands, here or on a cluster, and loses nothing.')
  .version(version)
  .option('--stack <name>', 'act on this deployment, not on .headwater/ (or set HEADWATER_STACK)')
  .configureHelp({ showGlobalOptions: true })
  .exitOverride();

addRunCommands(program);
const importer = withExamples(
  program.command('import'),
  'import wfformat montage.json',
  'import ecflow-log server.log',
);
importer.description("Print another tool's file in Headwater's terms");
addViewCommands(program, importer);
addWorkflowCommands(program, importer);
addPageCommands(program);
addSiteCommands(program);
addCloudCommands(program);
addTriggerCommands(program);

outliveClosedOutput();
program.parseAsync().catch((error) => {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : 2);
  process.stderr.write(`${safeText(error instanceof Error ? error.message : String(error))}\n`);
  process.exit(error instanceof Refusal ? 2 : 1);
});
