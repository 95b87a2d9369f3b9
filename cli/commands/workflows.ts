import type { Command } from 'commander';

export function addWorkflowCommands(_program: Command, _importer: Command): void {}
