import type { Command } from 'commander';
import { withExamples } from '../example.ts';
import { executorOption } from './flags.ts';

export function addSiteCommands(program: Command): void {
  withExamples(
    program
      .command('doctor')
      .description('Check this site with a real test job, and propose its site file')
      .addOption(executorOption("what to check (default: the site file's, or else whichever answers)"))
      .option('--config <file>', 'the site file')
      .option('--root <folder>', 'the shared folder in which runs will work', '.')
      .option('--site <name>', "with --stack, the site whose queues to check (default: the stack's only one)")
      .option('--wait <duration>', 'how long the test job may take', '2m')
      .option('--json', 'print JSON')
      .action(async (options, command) => (await import('../site/doctor.ts')).doctor(options, command)),
    'doctor --executor sge',
    'doctor --config site.yaml --stack Headwater',
  );

  withExamples(
    program
      .command('clean')
      .description("Remove ended runs' spool folders, with their tasks' stdout and stderr. Histories and outputs stay")
      .argument('[run...]', 'only these runs, whatever their age')
      .option('--older-than <duration>', 'only runs that ended longer ago than this (default: 30d)')
      .option('--root <folder>', "where runs were started, or a site's root", '.')
      .option('--dry-run', 'only say what would be removed')
      .option('--json', 'print JSON')
      .action(async (runs, options, command) => (await import('../site/clean.ts')).clean(runs, options, command)),
    'clean --older-than 7d --dry-run',
    'clean germline-1',
  );
}
