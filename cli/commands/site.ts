import type { Command } from 'commander';

export function addSiteCommands(_program: Command): void {}
