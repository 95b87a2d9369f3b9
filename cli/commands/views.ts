import type { Command } from 'commander';

export function addViewCommands(_program: Command, _importer: Command): void {}
