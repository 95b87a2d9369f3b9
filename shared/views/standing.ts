import { hasEnded } from '../run/events.ts';
import { listed } from '../run/listed.ts';
import type { OpenTry, Progress, RunNode, RunState } from '../run/state.ts';
import { blockingGates } from './blockers.ts';
import { describeSignals, shownStatus } from './tally.ts';
import { formatCount, formatTime, plural, quoteStderr } from './words.ts';

/** One sentence on where a node stands, and why. */
export function headlineOf(state: RunState, node: RunNode): string {
  return `${node.planned.id} ${predicateOf(state, node)}.`;
}

/** All else that is worth knowing about the node itself. */
export function detailsOf(state: RunState, node: RunNode): string[] {
  const { progress, adder } = node;
  const { failure, status } = progress;
  const signals = describeSignals(progress);
  const isRetrying = failure && progress.failures > 0 && status !== 'failed' && status !== 'done';
  return [
    isRetrying && `Its last try failed: ${failure.cause}.`,
    ...(isRetrying || status === 'failed' ? quoteStderr(failure?.stderr) : []),
    progress.rerunReason && `Its earlier result was not reused: ${progress.rerunReason}.`,
    progress.hold && `${progress.hold} holds it, until "headwater release".`,
    progress.late && 'It has missed its deadline.',
    signals && `Its signals: ${signals}.`,
    adder && `${adder.planned.id} added it.`,
    ...(status === 'pending' && !hasEnded(state.facts.status)
      ? fullLimits(state, node).map((limit) => describeLimit(state, limit))
      : []),
  ].filter((line): line is string => Boolean(line));
}

function predicateOf(state: RunState, node: RunNode): string {
  const { progress } = node;
  const { open, reason } = progress;
  switch (shownStatus(progress)) {
    case 'pending':
      return describePending(state, node);
    case 'ready':
    case 'submitted':
      return describeQueued(state, open);
    case 'running':
      return `is running try ${progress.try} on ${open?.host} (job ${open?.job})${open?.waits?.length ? ', and blocks in "hw wait"' : ''}`;
    case 'stopping':
      return `is being killed${open?.killer ? `: ${open.killer}` : ''}`;
    case 'stopped':
      return `was stopped: ${reason}`;
    case 'failed':
      return `failed on try ${progress.try}: ${progress.failure?.cause}`;
    case 'skipped':
      return `was skipped: ${reason}`;
    case 'off':
      return 'is off, because its "when" is empty or false. It counts as met';
    case 'done':
      return describeDone(node);
  }
}

function describePending(state: RunState, node: RunNode): string {
  const { facts } = state;
  const { planned, progress } = node;
  const unmet = blockingGates(state, node).length;
  if (hasEnded(facts.status))
    return `had not started when the run ${facts.status === 'stopped' ? 'was stopped' : 'ended'}`;
  if (progress.hold) return 'is held';
  if (unmet > 0)
    return `waits for ${plural(unmet, 'need')}${planned.awaitsTable ? `, and then for its table ${planned.awaitsTable}` : ''}`;
  if (planned.awaitsTable) return `waits for site ${facts.site} to read the table ${planned.awaitsTable}`;
  if (progress.unjudged) return `waits for site ${facts.site} to check whether its earlier result still stands`;
  if (facts.cancel || facts.halt || facts.hold)
    return `could start, but the run ${facts.hold ? 'is held' : 'launches nothing more'}`;
  if (isCoolingOff(progress, facts.reachedUs)) return `will be tried again at ${formatTime(progress.retryUs)}`;
  const limits = fullLimits(state, node);
  if (limits.length > 0) return `waits for a place in the limit ${limits.join(' and the limit ')}`;
  if (facts.look) return `waits for site ${facts.site} to read the run's files`;
  return `waits its turn behind the ${formatCount(state.net.open.size)} launches that the site already holds`;
}

function isCoolingOff(progress: Progress, reachedUs: number): progress is Progress & { retryUs: number } {
  return (progress.retryUs ?? 0) > reachedUs;
}

function describeQueued({ facts }: RunState, open: OpenTry | undefined): string {
  if (open?.recall) return `is being taken back from site ${facts.site}`;
  const place = open?.job ? `is queued as job ${open.job}` : `is ready, and waits for site ${facts.site} to start it`;
  if (open?.delay) return `${place}: ${open.delay}`;
  return `${place}, with ${plural(open?.launch.cpus ?? 1, 'core')}`;
}

function describeDone({ planned, progress }: RunNode): string {
  if (progress.work?.forced) return 'is done, because an operator said so';
  if (progress.reused)
    return 'was reused: its script, values, needs, inputs and upstream results are unchanged, and its outputs exist';
  if (planned.task.script === undefined) return 'is done: it is a checkpoint, and its needs are met';
  if (progress.rerunReason) return `ran again, and is done`;
  return progress.try > 1 ? `is done, on try ${progress.try}` : 'is done';
}

function fullLimits({ facts, net }: RunState, { planned }: RunNode): string[] {
  const sizes = facts.definition.workflow.limits;
  return (planned.task.limits ?? []).filter((limit) => (net.taken.get(limit) ?? 0) >= (sizes[limit] ?? Infinity));
}

function describeLimit({ facts, net }: RunState, limit: string): string {
  const holders = [...net.open.values()].filter(({ planned }) => planned.task.limits?.includes(limit));
  const names = listed(
    holders.map(({ planned }) => planned.id),
    5,
  );
  return `The limit ${limit} has ${plural(facts.definition.workflow.limits[limit] ?? 0, 'place')}, taken by ${names}.`;
}
