import { hasEnded, type NodeStatus, type RunStatus } from '../run/events.ts';
import type { RunFacts, RunNode, RunState } from '../run/state.ts';
import { formatTimestamp } from '../trace/timestamp.ts';
import { type Surroundings, siteTroubles } from './site.ts';
import { type Counts, describeSignals, shownStatus, sumTallies, type TaskTally, tallyTasks } from './tally.ts';

/** What `status --json` prints. A field that does not apply is left out. */
export interface StatusView {
  run: string;
  status: RunStatus;
  attempt: number;
  workflow: string;
  site: string;
  startedAt: string;
  endedAt?: string;
  interrupted?: true;
  /** Sentences on whatever holds the whole run up. */
  notes: string[];
  counts: Counts;
  tasks: TaskTally[];
  nodes: NodeView[];
}

export interface NodeView {
  id: string;
  status: NodeStatus;
  /** Its latest try's number, or 0. */
  try: number;
  off?: true;
  reused?: true;
  late?: true;
  hold?: string;
  job?: string;
  host?: string;
  /** Why it failed, was skipped or stopped, or has not left the queue. */
  reason?: string;
  rerunReason?: string;
  events?: readonly string[];
  meters?: Record<string, number>;
  labels?: Record<string, string>;
}

export function statusOf({ facts, net }: RunState, surroundings: Surroundings): StatusView {
  const tasks = tallyTasks(net.nodes.values());
  return {
    run: facts.run.id,
    status: facts.status,
    attempt: facts.attempt,
    workflow: facts.definition.workflow.name,
    site: facts.site,
    startedAt: formatTimestamp(facts.startedUs),
    endedAt: facts.endedUs === undefined ? undefined : formatTimestamp(facts.endedUs),
    interrupted: surroundings.interrupted || undefined,
    notes: [...runObstacles(facts), ...siteTroubles(facts, surroundings)],
    counts: sumTallies('', tasks).counts,
    tasks,
    nodes: Array.from(net.nodes.values(), viewNode),
  };
}

export function viewNode({ planned, progress }: RunNode): NodeView {
  const { status, open, signals } = progress;
  return {
    id: planned.id,
    status,
    try: progress.try,
    off: shownStatus(progress) === 'off' || undefined,
    reused: progress.reused,
    late: progress.late,
    hold: progress.hold,
    job: open?.job,
    host: open?.host,
    reason: status === 'failed' ? progress.failure?.cause : open?.line === 0 ? open.delay : progress.reason,
    rerunReason: progress.rerunReason,
    events: signals?.events,
    meters: signals && Object.fromEntries(signals.meters.map(({ name, value }) => [name, value])),
    labels: signals && Object.fromEntries(signals.labels.map(({ name, text }) => [name, text])),
  };
}

/** All that sets a node apart, besides its status, as one line. */
export function describeNode(node: RunNode): string {
  const view = viewNode(node);
  const details = [
    view.hold && `held by ${view.hold}`,
    view.late && 'late',
    view.reused && 'reused',
    !view.off && view.reason,
    view.job && `job ${view.job}${view.host ? ` on ${view.host}` : ''}`,
    describeSignals(node.progress),
    view.events?.length && `events: ${view.events.join(', ')}`,
  ];
  return details.filter(Boolean).join('; ');
}

/** Why the run launches nothing, as sentences. */
export function runObstacles({ run, status, refusal, cancel, halt, hold }: RunFacts): string[] {
  const isLive = !hasEnded(status);
  return [
    ...(refusal?.split('\n') ?? []),
    cancel && `The run was cancelled by ${cancel}.`,
    halt && !cancel && `The run ${isLive ? 'launches' : 'launched'} nothing more, because ${halt}.`,
    hold && isLive && `The run is held by ${hold}. "headwater release ${run.id}" lets it go on.`,
    !isLive && status !== 'finished' && `The attempt is over. "headwater resume ${run.id}" starts the next.`,
  ].filter((sentence) => typeof sentence === 'string');
}
