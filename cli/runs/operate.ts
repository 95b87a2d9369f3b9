import type { Control, Resume } from '../../shared/protocol/commands.ts';
import { Denial } from '../../shared/run/decide/denial.ts';
import type { Backend } from '../../shared/services/backend.ts';
import { loadRun } from '../../shared/services/load.ts';
import { type Answered, submit } from '../../shared/services/submit.ts';
import { newRequest } from './request.ts';

/** Carries out an operator's command and says what it did. On a run that has ended, a repair starts the next attempt. */
export async function operate(backend: Backend, runId: string, control: Control, reason?: string): Promise<string> {
  try {
    return messageOf(await submit(backend, runId, newRequest(control, reason)));
  } catch (error) {
    const isRepair = control.kind === 'rerun' || control.kind === 'complete';
    if (!(error instanceof Denial && error.code === 'ended' && isRepair)) throw error;
    const { facts, definition, locating } = await reread(backend, runId);
    const resume: Resume = { kind: 'resume', definition, options: facts.options, [control.kind]: control.nodes };
    const reply = await locating(() => submit(backend, runId, newRequest(resume, reason)));
    return `The run had ended, so it was resumed. ${messageOf(reply)}`;
  }
}

export async function reload(backend: Backend, runId: string, file?: string, reason?: string): Promise<string> {
  const { definition, locating } = await reread(backend, runId, file);
  return messageOf(await locating(() => submit(backend, runId, newRequest({ kind: 'reload', definition }, reason))));
}

async function reread(backend: Backend, runId: string, file?: string) {
  const [{ facts }, { redefine }, { checkFit }] = await Promise.all([
    loadRun(backend, runId),
    import('./definition.ts'),
    import('./fit.ts'),
  ]);
  const { definition, locating } = await redefine(facts.definition, file);
  if (definition.base !== undefined) await locating(() => checkFit(definition.workflow, facts.options));
  return { facts, definition, locating };
}

function messageOf(reply: Answered): string {
  if (reply.kind !== 'accepted') throw new Error('A request that was not a dry run got a preview.');
  return reply.message;
}
