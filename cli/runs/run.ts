import type { Command } from 'commander';
import { systemClock } from '../../shared/clock.ts';
import type { Start } from '../../shared/protocol/commands.ts';
import { Refusal } from '../../shared/refusal.ts';
import { checkRunId, defaultRunId, newUid } from '../../shared/run-id.ts';
import { stackOf } from '../backend.ts';
import { conduct, seeThrough } from './conductor.ts';
import { defineFrom } from './definition.ts';
import { checkFit } from './fit.ts';
import { type AttemptFlags, optionsFrom } from './options.ts';
import { newRequest } from './request.ts';

export interface RunFlags extends AttemptFlags {
  id?: string;
  site?: string;
}

/** The name of every embedded run's site. */
const EMBEDDED_SITE = 'local';

export async function run(file: string, flags: RunFlags, command: Command): Promise<void> {
  const isDeployed = stackOf(command) !== undefined;
  if (flags.site !== undefined && !isDeployed) {
    throw new Refusal({
      cause: '--site names a site of a deployment',
      remedy: 'Add --stack NAME, or leave --site out.',
    });
  }
  const options = optionsFrom(flags, isDeployed);
  const { definition, locating } = await defineFrom(file, flags.param ?? {}, isDeployed ? undefined : process.cwd());
  if (!isDeployed) await locating(() => checkFit(definition.workflow, options));

  const uid = newUid();
  const runId = checkRunId(flags.id ?? defaultRunId(definition.workflow.name, systemClock.nowUs(), uid));
  const site = isDeployed ? (flags.site ?? '') : EMBEDDED_SITE;
  // A deployed run may be started while its site is dark.
  const unattended = isDeployed && !flags.dryRun ? true : undefined;
  const start: Start = { kind: 'start', uid, site, definition, options, unattended };

  await conduct(command, runId, flags, async (conductor) => {
    const reply = await locating(() => conductor.submit({ ...newRequest(start), dryRun: flags.dryRun }));
    await seeThrough(conductor, runId, reply, flags);
  });
}
