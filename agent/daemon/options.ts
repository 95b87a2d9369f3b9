import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ExecutorName } from '../../shared/protocol/orders.ts';

export interface DaemonOptions {
  site?: string;
  root: string;
  executor?: ExecutorName;
  config?: string;
  cores?: number;
  once?: true;
}

/** `headwater agent` and the agent's own bundled file take the same options. */
export function withDaemonOptions(command: Command): Command {
  return command
    .description('Serve one site of a deployment: take its orders, run them and report')
    .option('--site <name>', "the site to serve (default: the stack's only one)")
    .option('--root <folder>', 'where runs work, on a filesystem that every node sees', '.')
    .addOption(
      new Option('--executor <name>', "how to run tasks (default: the site file's)").choices(['local', 'sge', 'slurm']),
    )
    .option('--config <file>', 'the site file')
    .option('-j, --cores <count>', 'cores for tasks that run on this host (default: all)', parseCores)
    .option('--once', 'do what there is to do now and exit, as from cron');
}

function parseCores(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number, 1 or more.');
  return Number(text);
}
