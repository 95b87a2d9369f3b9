import type { Command } from 'commander';

export function addCloudCommands(_program: Command): void {}
