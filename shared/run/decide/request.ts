import type { Command, PreviewStep, Reply, Request } from '../../protocol/commands.ts';
import type { Decision } from '../decide.ts';
import { hasEnded } from '../events.ts';
import type { RunNode } from '../state.ts';
import { begin } from './commands/begin.ts';
import { carryOn } from './commands/carry-on.ts';
import { control } from './commands/control.ts';
import { reload } from './commands/reload.ts';
import { finishResume, resume } from './commands/resume.ts';
import { Denial, unknownRun } from './denial.ts';
import type { Draft } from './draft.ts';
import { settle } from './settle.ts';
import { NOTHING_SEEN, survey } from './survey.ts';

export function decideRequest(draft: Draft, request: Request): Decision {
  const { command } = request;
  const earlier = draft.exists ? draft.state.requests.get(request.id) : undefined;
  if (earlier !== undefined) return { reply: { kind: 'accepted', message: earlier } };
  if (!draft.exists && command.kind !== 'start') throw unknownRun(draft.runId);

  const reply = carryOut(draft, request, command);
  if (reply.kind !== 'accepted' || request.dryRun) {
    draft.undo();
    return { reply };
  }
  settle(draft);
  return { reply, commit: draft.commit({ id: request.id, message: reply.message }) };
}

function carryOut(draft: Draft, request: Request, command: Command): Reply {
  if (command.kind === 'start') {
    const message = begin(draft, request, command);
    return (command.unattended ? undefined : lookOrPreview(draft, request)) ?? { kind: 'accepted', message };
  }
  if (command.kind === 'resume') {
    if (!hasEnded(draft.state.facts.status)) return carryOn(draft, request, command);
    const before = resume(draft, request, command);
    const look = lookOrPreview(draft, { ...request, dryRun: undefined });
    if (look) return look;
    const message = finishResume(draft, request, command, before);
    return request.dryRun ? previewOf(draft) : { kind: 'accepted', message };
  }
  const { status, run } = draft.state.facts;
  if (hasEnded(status)) {
    throw new Denial('ended', {
      cause: `run "${run.id}" has already ended as ${status}`,
      remedy: `"headwater resume ${run.id}" starts its next attempt.`,
    });
  }
  if (command.kind === 'reload') return reload(draft, request, command);
  return { kind: 'accepted', message: control(draft, request, command) };
}

function lookOrPreview(draft: Draft, { seen = NOTHING_SEEN, dryRun }: Request): Reply | undefined {
  const wanted = survey(draft, { seen });
  const { site, run } = draft.state.facts;
  if (wanted) return { kind: 'look', site, look: wanted.look, uid: run.uid };
  return dryRun ? previewOf(draft) : undefined;
}

function previewOf({ state }: Draft): Reply {
  return { kind: 'preview', steps: [...state.net.nodes.values()].map(stepOf) };
}

function stepOf({ planned, progress }: RunNode): PreviewStep {
  const node = planned.id;
  if (planned.awaitsTable) return { node, action: 'scatter', reason: `over the table "${planned.awaitsTable}"` };
  if (planned.off) return { node, action: 'off' };
  if (progress.status === 'done') return { node, action: 'reuse' };
  return progress.rerunReason ? { node, action: 'rerun', reason: progress.rerunReason } : { node, action: 'run' };
}
