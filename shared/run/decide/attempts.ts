import type { Definition, Reload, Reply, Request, Resume, Start } from '../../protocol/commands.ts';
import { Refusal } from '../../refusal.ts';
import { plural } from '../../views/words.ts';
import { hasEnded, type ReadSheets } from '../events.ts';
import { describeOperator } from '../evolve/life.ts';
import { listed } from '../listed.ts';
import { graphOf } from '../net/build.ts';
import { selectNodes } from '../select.ts';
import type { RunNode, RunState } from '../state.ts';
import { forceDone } from './control.ts';
import { Denial } from './denial.ts';
import { about, type Draft } from './draft.ts';
import { sheetFrom } from './survey.ts';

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

/** `before` holds the nodes that were done, less those that are asked to run again. */
export function resume(
  draft: Draft,
  request: Request,
  command: Resume,
): Reply | { kind: 'begun'; before: Set<string> } {
  const { state } = draft;
  if (!hasEnded(state.facts.status)) return carryOn(draft, request, command);

  const requested = selectNodes(state, command.rerun ?? []).map(({ planned }) => planned.id);
  const before = new Set([...state.net.nodes.values()].filter(hasRun).map(({ planned }) => planned.id));
  const definition = isSame(command.definition, state.facts.definition) ? undefined : command.definition;
  draft.emit({ type: 'run.resume', who: request.who, options: command.options, definition });
  if (command.fresh) draft.emit({ type: 'cache.reset' });
  for (const node of requested) {
    before.delete(node);
    draft.emit({ type: 'operator.rerun', who: request.who, reason: request.reason, node });
    draft.emit({ type: 'plan.distrust', of: node, reason: `requested: by ${describeOperator(request)}` });
  }
  return { kind: 'begun', before };
}

/** What remains of a resume once every earlier result has been judged. */
export function finishResume(draft: Draft, request: Request, command: Resume, before: Set<string>): string {
  const { state } = draft;
  const nodes = [...state.net.nodes.values()];
  const changed = nodes.filter(({ planned, progress }) => before.has(planned.id) && progress.status !== 'done');
  if (command.strict && changed.length > 0) {
    const reasons = changed.map(
      ({ planned, progress }) => `${planned.id} (${progress.rerunReason ?? 'upstream reran'})`,
    );
    throw new Refusal({
      cause: `${plural(changed.length, 'done node')} would run again: ${listed(reasons, 10)}`,
      remedy: 'Undo the change, or resume without --strict. Nothing was started.',
    });
  }
  for (const node of selectNodes(state, command.complete ?? [])) {
    if (node.progress.status !== 'pending' || node.planned.awaitsTable) continue;
    draft.emit({ type: 'operator.complete', who: request.who, reason: request.reason, ...about(node) });
    forceDone(draft, node);
  }
  const reused = nodes.filter(({ progress }) => progress.reused).length;
  return `Started attempt ${state.facts.attempt} of run ${draft.runId}, reusing ${reused} of ${plural(nodes.length, 'node')}.`;
}

/** An attempt that has not ended goes on as it is. What has run in it cannot be judged against a new plan. */
function carryOn(draft: Draft, request: Request, command: Resume): Reply {
  const { facts, net } = draft.state;
  const isAlike = isSamePlan(command.definition, facts.definition) && !command.fresh && !command.rerun;
  const sheets = isAlike ? rereadSheets(draft.state, request, command.definition) : undefined;
  if (sheets && 'reply' in sheets) return sheets.reply;
  const isSameRows = ([table, { columns, rows }]: [string, ReadSheets[string]]) =>
    isSame([columns, rows], [sheets?.read[table]?.columns, sheets?.read[table]?.rows]);
  if (!sheets || !Object.entries(facts.sheets).every(isSameRows)) {
    throw new Denial('changed', {
      cause: `attempt ${facts.attempt} of run "${draft.runId}" has not ended, and this resume would change what it runs`,
      remedy: `"headwater reload ${draft.runId}" gives its unstarted nodes the change. Or cancel it, and resume then.`,
    });
  }
  if (request.dryRun) {
    const isLeft = ({ progress }: RunNode) => progress.status === 'pending' || progress.open?.line === 0;
    const left = [...net.nodes.values()].filter(isLeft);
    return {
      kind: 'preview',
      steps: left.map(({ planned }) => ({ node: planned.id, action: planned.off ? 'off' : 'run' })),
    };
  }
  if (!isSame(command.options, facts.options)) draft.emit({ type: 'plan.options', options: command.options });
  return { kind: 'accepted', message: `Carrying on attempt ${facts.attempt} of run ${draft.runId}.` };
}

export function reload(draft: Draft, request: Request, { definition }: Reload): Reply {
  const sheets = rereadSheets(draft.state, request, definition);
  if ('reply' in sheets) return sheets.reply;
  draft.emit({ type: 'operator.reload', who: request.who, reason: request.reason, definition, sheets: sheets.read });
  const { pending, failed, skipped, stopped, ready, submitted } = draft.state.net.counts;
  const unstarted = [...draft.state.net.open].filter(
    ([, { progress }]) => !progress.open?.line && !progress.open?.recall,
  );
  // They were launched by the old definition, and are launched again by the new one once they are back.
  if (unstarted.length > 0) draft.emit({ type: 'launch.recall', launches: unstarted.map(([launch]) => launch) });
  const count = pending + failed + skipped + stopped + ready + submitted;
  return { kind: 'accepted', message: `Reloaded: ${plural(count, 'unstarted or failed node')} now follow the file.` };
}

/** The definition's own sheets as the site has them now, and the produced ones that the run has already read. */
function rereadSheets(
  state: RunState,
  { seen }: Request,
  definition: Definition,
): { read: ReadSheets } | { reply: Reply } {
  const { facts } = state;
  const { sources, workdir } = graphOf({ ...facts, definition, sheets: {} });
  const unseen = sources.filter(({ path, producer }) => !producer && !sheetFrom(seen, path));
  if (unseen.length > 0) {
    const look = { workdir, sheets: unseen.map(({ path }) => ({ path })), paths: [] };
    return { reply: { kind: 'look', site: facts.site, look } };
  }
  const read: ReadSheets = {};
  for (const { table, path, producer } of sources) {
    const sheet = producer ? facts.sheets[table] : sheetFrom(seen, path);
    if (sheet && 'problems' in sheet) throw new Refusal(sheet.problems);
    if (sheet) read[table] = { version: 0, ...sheet };
  }
  return { read };
}

function hasRun({ planned, progress }: RunNode): boolean {
  return progress.status === 'done' && planned.task.script !== undefined;
}

function isSamePlan(one: Definition, other: Definition): boolean {
  return one.digest === other.digest && isSame(one.params, other.params);
}

function isSame(one: unknown, other: unknown): boolean {
  return one === other || JSON.stringify(one) === JSON.stringify(other);
}
