import type { Launch, RunRef } from '../protocol/orders.ts';
import type { Failure } from '../protocol/reports.ts';
import type { Commit, NodeEvent, RunEvent, RunStatus, TryEnd } from '../run/events.ts';

/** What the run's state forgets: every attempt, and every try of every node. */
export interface History {
  /** Known from the first commit on. */
  run?: RunRef;
  site?: string;
  /** The last commit that it covers. */
  sequence: number;
  attempts: Attempt[];
  /** By node, oldest first. A launch that was withdrawn is not a try. */
  tries: Map<string, Try[]>;
}

export interface Attempt {
  attempt: number;
  who: string;
  status: RunStatus;
  startedUs: number;
  endedUs?: number;
  errors?: number;
}

/** Its times are the site's, where the site gave them. */
export interface Try extends TryEnd {
  /** Holds its node, its number, its values, what it asked for, and the id by which the site knows its output. */
  launch: Launch;
  attempt: number;
  status: 'ready' | 'submitted' | 'running' | 'done' | 'failed' | 'stopped';
  createdUs: number;
  submittedUs?: number;
  startedUs?: number;
  endedUs?: number;
  failure?: Failure;
  /** Why it was stopped. */
  reason?: string;
}

export function createHistory(): History {
  return { sequence: 0, attempts: [], tries: new Map() };
}

/** Changes `history` in place, in time that follows the commit. Returns the tries that it touched, perhaps repeated. */
export function recordCommit(history: History, { sequence, atUs, events, summary }: Commit): Try[] {
  history.run = summary.run;
  history.site = summary.site;
  history.sequence = sequence;
  const touched: Try[] = [];
  events.forEach((event, index) => {
    const entry = record(history, event, summary.attempt, atUs + index);
    if (entry) touched.push(entry);
  });
  const attempt = history.attempts.at(-1);
  if (attempt) attempt.status = summary.status;
  return touched;
}

/** From its launch to its start. With `nowUs`, a wait that goes on counts too. */
export function queueMsOf({ createdUs, startedUs, endedUs }: Try, nowUs?: number): number | undefined {
  return spanMs(createdUs, startedUs ?? endedUs ?? nowUs);
}

/** With `nowUs`, a try that still runs counts too. */
export function runMsOf({ usage, startedUs, endedUs }: Try, nowUs?: number): number | undefined {
  return usage?.wallMs ?? spanMs(startedUs, endedUs ?? nowUs);
}

/** The cores that it held, for as long as it ran. */
export function coreHoursOf(entry: Try, nowUs?: number): number {
  return ((entry.cpus ?? entry.launch.cpus) * (runMsOf(entry, nowUs) ?? 0)) / 3_600_000;
}

/** Two hosts' clocks may disagree, so a span is never less than nothing. */
function spanMs(fromUs: number | undefined, toUs: number | undefined): number | undefined {
  return fromUs === undefined || toUs === undefined ? undefined : Math.max(0, (toUs - fromUs) / 1000);
}

function record({ attempts, tries }: History, event: RunEvent, attempt: number, atUs: number): Try | undefined {
  switch (event.type) {
    case 'run.begin':
    case 'run.resume':
      if (attempt > attempts.length) attempts.push({ attempt, who: event.who, status: 'running', startedUs: atUs });
      return undefined;
    case 'run.end':
      Object.assign(attempts.at(-1) ?? {}, { endedUs: atUs, errors: event.errors });
      return undefined;
    case 'node.create': {
      const entry: Try = { launch: event.launch, attempt, status: 'ready', createdUs: atUs };
      const earlier = tries.get(event.node);
      if (earlier) earlier.push(entry);
      else tries.set(event.node, [entry]);
      return entry;
    }
    case 'node.submit':
    case 'node.running':
    case 'node.completed':
    case 'node.failed':
    case 'node.stopped':
    case 'node.withdraw':
      return advanceTry(tries.get(event.node) ?? [], event, event.observedUs ?? atUs);
    default:
      return undefined;
  }
}

function advanceTry(tries: Try[], event: NodeEvent, atUs: number): Try | undefined {
  const entry = tries.at(-1);
  // A checkpoint, or a node that an operator completed, ends with no try open.
  if (!entry || entry.endedUs !== undefined) return undefined;
  switch (event.type) {
    case 'node.submit':
      return Object.assign(entry, { status: 'submitted', job: event.job, submittedUs: entry.submittedUs ?? atUs });
    case 'node.running':
      return Object.assign(entry, {
        status: 'running',
        job: event.job,
        host: event.host,
        cpus: event.cpus,
        startedUs: atUs,
      });
    case 'node.completed':
      return Object.assign(entry, endOf(event, atUs), { status: 'done' });
    case 'node.failed':
      return Object.assign(entry, endOf(event, atUs), { status: 'failed', failure: event.failure });
    case 'node.stopped':
      return Object.assign(entry, endOf(event, atUs), { status: 'stopped', reason: event.reason });
    default:
      tries.pop();
      return undefined;
  }
}

function endOf({ exitCode, usage }: TryEnd, endedUs: number): Partial<Try> {
  return { exitCode, usage, endedUs };
}
