import { statSync } from 'node:fs';
import { systemClock } from '../../shared/clock.ts';
import type { Request } from '../../shared/protocol/commands.ts';
import { Refusal } from '../../shared/refusal.ts';
import { checkRunId, defaultRunId, newUid } from '../../shared/run-id.ts';
import { type Defined, defineFrom } from './definition.ts';
import { checkFit } from './fit.ts';
import { type AttemptFlags, optionsFrom } from './options.ts';
import { newRequest } from './request.ts';

export interface RunFlags extends AttemptFlags {
  id?: string;
  site?: string;
}

/** The name of every embedded run's site. */
const EMBEDDED_SITE = 'local';

/** Checks all that can be checked here, and makes the request that starts the run. */
export async function prepareStart(
  file: string,
  flags: RunFlags,
  { stack, folder }: { stack?: string; folder: string },
): Promise<{ runId: string; request: Request; locating: Defined['locating'] }> {
  if (flags.site !== undefined && !stack) {
    throw new Refusal({
      cause: '--site names a site of a deployment',
      remedy: 'Add --stack NAME, or leave --site out.',
    });
  }
  const options = optionsFrom(flags, stack !== undefined);
  const { definition, locating, site } = await define(file, flags.param ?? {}, stack, folder);
  if (!stack) await locating(() => checkFit(definition.workflow, options));

  const uid = newUid();
  const runId = checkRunId(flags.id ?? defaultRunId(definition.workflow.name, systemClock.nowUs(), uid));
  // A deployed run may be started while its site is dark.
  const unattended = stack && !flags.dryRun ? true : undefined;
  const request = newRequest({ kind: 'start', uid, site: flags.site ?? site, definition, options, unattended });
  return { runId, request: { ...request, dryRun: flags.dryRun }, locating };
}

/** An empty site is the deployment's only one. */
async function define(
  file: string,
  given: Record<string, string>,
  stack: string | undefined,
  folder: string,
): Promise<Defined & { site: string }> {
  if (!stack) return { ...(await defineFrom(file, given, folder)), site: EMBEDDED_SITE };
  if (statSync(file, { throwIfNoEntry: false })?.isFile()) return { ...(await defineFrom(file, given)), site: '' };
  const pushed = await (await import('../cloud/triggers/pushed.ts')).definePushed(stack, file, given);
  return { ...pushed, locating: (steps) => steps() };
}
