import type { Reply, Request, Resume } from '../../../protocol/commands.ts';
import type { Seen } from '../../../protocol/look.ts';
import type { ReadSheets } from '../../events.ts';
import type { RunNode, RunState, Work } from '../../state.ts';
import { changeOfFiles, filesOf, isSame } from '../changes.ts';
import { Denial } from '../denial.ts';
import type { Draft } from '../draft.ts';
import { rereadSheets } from './reload.ts';

const NEW_PLAN = 'this resume would change what it runs';

/** An attempt that has not ended goes on as it is. What has run in it cannot be judged against a change. */
export function carryOn(draft: Draft, request: Request, command: Resume): Reply {
  const { state } = draft;
  const { facts, net } = state;
  if (!isSamePlan(state, command)) throw changed(state, NEW_PLAN);
  const sheets = rereadSheets(state, request, command.definition);
  // The files are asked for once only: a busy run would have more of them each time.
  const paths = request.seen ? [] : [...new Set(resultsOf(state).flatMap(({ work }) => filesOf(work)))];
  if ('look' in sheets || paths.length > 0) {
    const look = { workdir: net.graph.workdir, sheets: 'look' in sheets ? sheets.look.sheets : [], paths };
    return { kind: 'look', site: facts.site, look };
  }
  if (!hasSameRows(facts.sheets, sheets.read)) throw changed(state, NEW_PLAN);
  checkResults(state, request.seen?.files ?? {});

  if (request.dryRun) {
    const steps = [...net.nodes.values()].filter(isUnstarted);
    return {
      kind: 'preview',
      steps: steps.map(({ planned }) => ({ node: planned.id, action: planned.off ? 'off' : 'run' })),
    };
  }
  if (!isSame(command.options, facts.options)) draft.emit({ type: 'plan.options', options: command.options });
  return { kind: 'accepted', message: `Carrying on attempt ${facts.attempt} of run ${draft.runId}.` };
}

function isSamePlan({ facts }: RunState, { definition, fresh, rerun, complete }: Resume): boolean {
  const isPlain = !fresh && !rerun && !complete;
  return isPlain && definition.digest === facts.definition.digest && isSame(definition.params, facts.definition.params);
}

function hasSameRows(before: ReadSheets, now: ReadSheets): boolean {
  return Object.entries(before).every(([table, { columns, rows }]) =>
    isSame([columns, rows], [now[table]?.columns, now[table]?.rows]),
  );
}

function resultsOf({ net }: RunState): { id: string; work: Work }[] {
  return [...net.nodes].flatMap(
    ([
      id,
      {
        progress: { status, work },
      },
    ]) => (status === 'done' && work ? [{ id, work }] : []),
  );
}

function checkResults(state: RunState, files: Seen['files']): void {
  for (const { id, work } of resultsOf(state)) {
    const reason = filesOf(work).every((path) => Object.hasOwn(files, path)) && changeOfFiles(work, files);
    if (reason) throw changed(state, `${id} would have to run again (${reason})`, 'Cancel it, and resume then.');
  }
}

function isUnstarted({ progress }: RunNode): boolean {
  return progress.status === 'pending' || progress.open?.line === 0;
}

function changed({ facts: { attempt, run } }: RunState, change: string, remedy?: string): Denial {
  return new Denial('changed', {
    cause: `attempt ${attempt} of run "${run.id}" has not ended, and ${change}`,
    remedy:
      remedy ?? `"headwater reload ${run.id}" gives its unstarted nodes the change. Or cancel it, and resume then.`,
  });
}
