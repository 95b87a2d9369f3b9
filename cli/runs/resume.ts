import type { Command } from 'commander';
import type { Resume } from '../../shared/protocol/commands.ts';
import { Denial } from '../../shared/run/decide/denial.ts';
import { stackOf } from '../backend.ts';
import { conduct, seeThrough } from './conductor.ts';
import { redefine } from './definition.ts';
import { checkFit } from './fit.ts';
import { type AttemptFlags, optionsFrom } from './options.ts';
import { newRequest } from './request.ts';

export interface ResumeFlags extends AttemptFlags {
  file?: string;
  strict?: true;
  fresh?: true;
}

export async function resume(runId: string, flags: ResumeFlags, command: Command): Promise<void> {
  const isDeployed = stackOf(command) !== undefined;
  await conduct(command, runId, flags, async (conductor) => {
    const { facts } = await conductor.load();
    const options = optionsFrom(flags, isDeployed, facts.options);
    const { definition, locating } = await redefine(facts.definition, flags.file, flags.param);
    if (!isDeployed) await locating(() => checkFit(definition.workflow, options));

    const wanted: Resume = { kind: 'resume', definition, options, strict: flags.strict, fresh: flags.fresh };
    const send = () => conductor.submit({ ...newRequest(wanted), dryRun: flags.dryRun });
    const reply = await locating(() =>
      send().catch(async (error) => {
        // What an interrupted attempt did is judged against the change, so first it must end.
        if (!(error instanceof Denial && error.code === 'changed' && conductor.drain) || flags.strict) throw error;
        await conductor.drain();
        return send();
      }),
    );
    await seeThrough(conductor, runId, reply, flags);
  });
}

/** Carries on an attempt that another process has started and left, and never starts one. */
export async function serveDetached(runId: string, command: Command): Promise<void> {
  await conduct(command, runId, {}, async (conductor) => {
    await conductor.follow();
  });
}
