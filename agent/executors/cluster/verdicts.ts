import type { Failure } from '../../../shared/protocol/reports.ts';
import type { Ticket } from '../executor.ts';
import { unstartedFailure, vanishedFailure } from './causes.ts';
import type { Cluster } from './context.ts';
import { ABSENCES_TO_BELIEVE, type Doubt } from './doubts.ts';
import { splitElementId } from './names.ts';
import type { Account, Listed } from './scheduler.ts';
import { type Element, jobFileOf } from './submission.ts';

/** How often a launch gets a new job, at no cost to its tries, when the scheduler could not start the last. */
const MAX_FALSE_STARTS = 3;
const LOG_TAIL_BYTES = 2000;

/** A try has started and has no exit line, and its job is not listed, or listed as ended. */
export function judgeMissingTry(cluster: Cluster, ticket: Ticket, job: Listed | undefined): void {
  const { ledger, doubts, accounts } = cluster;
  const doubt = doubts.absent(ticket, job?.account);
  // One that we killed has no result to wait for.
  if (!isBelieved(cluster, doubt, { needsGrace: !ledger.killed.has(ticket) })) return;

  const note = ledger.elementOf(ticket)?.submission.note;
  const claimed = splitElementId(ticket.claim?.job);
  const conclude = (account: Account | undefined) => {
    if (!ledger.started.has(ticket) || !doubts.of(ticket)?.absences) return;
    // A pack's record covers all of its tries.
    ticket.end(vanishedFailure(ticket.claim?.job ?? '', account, note), note?.pack === 1 ? account?.usage : undefined);
  };
  if (doubt.account || !claimed || !note) conclude(doubt.account);
  else accounts.lookUp({ ...claimed, name: note.name }, conclude);
}

/** An element is not listed, or listed as ended. Returns those of its unclaimed launches that get another job. */
export function judgeMissingJob(cluster: Cluster, element: Element, job: Listed | undefined): Ticket[] {
  const { ledger, doubts, accounts, scheduler } = cluster;
  const [first, ...others] = unclaimedOf(element);
  if (!first) return [];
  const { id, name } = element.submission.note;
  const doubt = doubts.absent(first, job?.account);
  const isOwedJob = !id || ledger.isLaterInPack(first);
  // Only an end needs the grace period: if the claim was merely slow to show, a second job does nothing.
  const needsGrace = !isOwedJob && (doubt.account?.end ?? 'exited') === 'exited';
  if (!isBelieved(cluster, doubt, { needsGrace })) return [];
  if (isOwedJob) {
    doubts.clear(first);
    return [first, ...others];
  }

  const failureOf = (account: Account | undefined) =>
    unstartedFailure(scheduler.elementId(id, element.index), account, logOf(cluster, element));
  if (doubt.account?.end === 'failed') return afterFalseStart(cluster, element, failureOf(doubt.account));
  const conclude = (account: Account | undefined) => {
    if (!element.tickets.has(first) || first.claim || !doubts.of(first)?.absences) return;
    const failure = failureOf(account);
    for (const ticket of unclaimedOf(element)) ticket.end(failure);
  };
  if (doubt.account) conclude(doubt.account);
  else accounts.lookUp({ id, name, index: element.index }, conclude);
  return [];
}

/** Elements of one array that the scheduler has parked. Returns the launches that get another job. */
export async function judgeStuck(cluster: Cluster, stuck: { element: Element; job: Listed }[]): Promise<Ticket[]> {
  const [first] = stuck.filter(({ element }) => unclaimedOf(element).length > 0);
  if (!first) return [];
  const reason = await cluster.scheduler.reason(first.job).catch(() => undefined);
  const state = first.job.detail === reason ? 'the queue' : first.job.detail;
  const cause = `stuck in ${state}: ${reason ?? 'the scheduler gave no reason'}`;
  return stuck.flatMap(({ element }) => afterFalseStart(cluster, element, { kind: 'stuck', cause }));
}

function afterFalseStart({ doubts }: Cluster, element: Element, failure: Failure): Ticket[] {
  return unclaimedOf(element).filter((ticket) => {
    if ((doubts.of(ticket)?.falseStarts ?? 0) >= MAX_FALSE_STARTS) {
      ticket.end(failure);
      return false;
    }
    doubts.falseStart(ticket);
    ticket.delayed(`${failure.cause}; it will be submitted again`);
    return true;
  });
}

function isBelieved({ site, clock, pace }: Cluster, doubt: Doubt, { needsGrace }: { needsGrace: boolean }): boolean {
  if (doubt.absences < ABSENCES_TO_BELIEVE) {
    pace.hurry();
    return false;
  }
  return !needsGrace || clock.elapsedMs() - doubt.sinceMs >= site.graceMs;
}

function unclaimedOf({ tickets }: Element): Ticket[] {
  return [...tickets].filter((ticket) => !ticket.claim);
}

function logOf({ files }: Cluster, { submission }: Element): string {
  const path = jobFileOf(submission, '.log');
  const size = files.stat(path)?.size ?? 0;
  return (
    files
      .read(path, Math.max(0, size - LOG_TAIL_BYTES))
      ?.toString()
      .trim() ?? ''
  );
}
