#!/usr/bin/env node
import { Command } from 'commander';
import { Refusal } from '../../shared/refusal.ts';
import { errorMessage } from '../errors.ts';
import { runDaemon } from './daemon.ts';
import { withDaemonOptions } from './options.ts';

// `headwater agent` alone, to be bundled as one file.

const command = withDaemonOptions(new Command('headwater-agent'))
  .option('--stack <name>', 'the deployment to serve (or set HEADWATER_STACK)')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .parse();

try {
  await runDaemon(command.opts().stack || process.env.HEADWATER_STACK || undefined, command.opts());
} catch (error) {
  console.error(errorMessage(error));
  process.exit(error instanceof Refusal ? 2 : 1);
}
