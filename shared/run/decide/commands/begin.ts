import type { Request, Start } from '../../../protocol/commands.ts';
import { Denial } from '../denial.ts';
import type { Draft } from '../draft.ts';

export function begin(draft: Draft, { who }: Request, command: Start): string {
  const { runId } = draft;
  const { uid, site, definition, options, scheduledUs = draft.nowUs, trigger, files } = command;
  if (draft.exists) {
    const isRepeat = trigger !== undefined && trigger.content === draft.state.facts.trigger?.content;
    throw new Denial(isRepeat ? 'repeat' : 'exists', {
      cause: `there is already a run "${runId}"`,
      remedy: `Choose another id, or carry it on with "headwater resume ${runId}".`,
    });
  }
  draft.emit({
    type: 'run.begin',
    run: { id: runId, uid },
    who,
    site,
    scheduledUs,
    options,
    trigger,
    files,
    definition,
  });
  return `Started run ${runId}.`;
}
