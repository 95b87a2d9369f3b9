import type { Command } from 'commander';
import { stackOf } from '../backend.ts';
import { conduct, seeThrough } from './conductor.ts';
import { prepareStart, type RunFlags } from './start.ts';

export async function run(file: string, flags: RunFlags, command: Command): Promise<void> {
  const { runId, request, locating } = await prepareStart(file, flags, {
    stack: stackOf(command),
    folder: process.cwd(),
  });
  await conduct(command, runId, flags, async (conductor) => {
    await seeThrough(conductor, runId, await locating(() => conductor.submit(request)), flags);
  });
}
