import type { Command } from 'commander';
import { stackOf } from '../backend.ts';
import { executorOption, wholeNumber } from './flags.ts';

/** Makes it `headwater agent`, or the program of the agent's own bundled file. */
export function asAgentCommand(command: Command): Command {
  return command
    .description('Serve one site of a deployment: take its orders, run them and report')
    .option('--site <name>', "the site to serve (default: the stack's only one)")
    .option('--root <folder>', 'where runs work, on a filesystem that every node sees', '.')
    .addOption(executorOption('where commands run (default: as the site file says, or local)'))
    .option('--config <file>', 'the site file')
    .option('-j, --cores <count>', 'how many cores local work may use (default: all)', wholeNumber)
    .option('--once', 'do what there is to do now and exit, as from cron')
    .action(async (flags) => {
      const [{ runDaemon }, { siteConfigOf }] = await Promise.all([
        import('../../agent/daemon/daemon.ts'),
        import('../runs/site-config.ts'),
      ]);
      const file = await siteConfigOf(flags);
      await runDaemon(stackOf(command), { ...flags, config: { ...file, executor: flags.executor ?? file.executor } });
    });
}
