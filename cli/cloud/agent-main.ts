#!/usr/bin/env node
import { Command } from 'commander';
import { errorMessage } from '../../agent/errors.ts';
import { Refusal } from '../../shared/refusal.ts';
import { asAgentCommand } from '../commands/agent.ts';
import { outliveClosedOutput } from '../terminal/closed.ts';

// `headwater agent` alone, to be bundled as one file.

outliveClosedOutput();
await asAgentCommand(new Command('headwater-agent'))
  .option('--stack <name>', 'the deployment to serve (or set HEADWATER_STACK)')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .parseAsync()
  .catch((error) => {
    console.error(errorMessage(error));
    process.exit(error instanceof Refusal ? 2 : 1);
  });
