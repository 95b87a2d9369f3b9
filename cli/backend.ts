import type { Command } from 'commander';
import type { Backend } from '../shared/services/backend.ts';

export function stackOf(command: Command): string | undefined {
  return command.optsWithGlobals<{ stack?: string }>().stack || process.env.HEADWATER_STACK || undefined;
}

export async function openBackend(command: Command): Promise<Backend> {
  const stack = stackOf(command);
  if (stack) return (await import('./cloud/backend.ts')).openDeployedBackend(stack);
  return (await import('./embedded/backend.ts')).openEmbeddedBackend(process.cwd());
}
