import type { RunStatus } from '../../run/events.ts';
import type { RunNode, RunState } from '../../run/state.ts';
import { describeAgent, type Surroundings, siteTroubles } from '../site.ts';
import { runObstacles } from '../status.ts';
import { type Counts, sumTallies } from '../tally.ts';
import { endOfStderr } from '../words.ts';
import { talliesOf } from './dag.ts';
import { perEvent } from './memo.ts';
import { type SignalsView, signalsOf } from './signals.ts';

/** What is said of a run above and beside every view of it. It needs no history, and its size does not follow the run's. */
export interface Overview {
  run: string;
  workflow: string;
  description?: string;
  site: string;
  agent?: string;
  status: RunStatus | 'interrupted';
  isHeld: boolean;
  attempt: number;
  startedUs: number;
  endedUs?: number;
  nowUs: number;
  notes: string[];
  params: [string, string][];
  counts: Counts;
  reused: number;
  failures: FailureView[];
  /** Those of the first nodes that run, or if none of those has any, of others. */
  signals: SignalsView[];
}

export interface FailureView {
  node: string;
  try: number;
  cause: string;
  /** The last lines of its standard error. */
  stderr: string[];
}

const MAX_FAILURES = 10;
const MAX_SIGNALS = 12;
const MAX_ENDED_SIGNALS = 4;

export function overviewOf(state: RunState, surroundings: Surroundings): Overview {
  const { facts } = state;
  const { nowUs, health, interrupted } = surroundings;
  const { workflow, params } = facts.definition;
  const { counts, reused } = sumTallies('', [...talliesOf(state).values()]);
  const { failed, signalling } = notableOf(state);
  return {
    run: facts.run.id,
    workflow: workflow.name,
    description: workflow.description,
    site: facts.site,
    agent: health && describeAgent(health, nowUs),
    status: interrupted ? 'interrupted' : facts.status,
    isHeld: facts.hold !== undefined,
    attempt: facts.attempt,
    startedUs: facts.startedUs,
    endedUs: facts.endedUs,
    nowUs,
    notes: [...runObstacles(facts), ...siteTroubles(facts, surroundings)],
    params: Object.entries(params),
    counts,
    reused,
    failures: failed.slice(0, MAX_FAILURES).map(failureOf),
    signals: signalling.slice(0, MAX_SIGNALS).flatMap((node) => signalsOf(node) ?? []),
  };
}

export const notableOf = perEvent(({ net }) => {
  const failed: RunNode[] = [];
  const running: RunNode[] = [];
  const others: RunNode[] = [];
  for (const node of net.nodes.values()) {
    const { status, signals } = node.progress;
    if (status === 'failed') failed.push(node);
    if (signals) (status === 'running' ? running : others).push(node);
  }
  return { failed, signalling: running.length > 0 ? running : others.slice(0, MAX_ENDED_SIGNALS) };
});

export function failureOf({ planned, progress }: RunNode): FailureView {
  const { cause = '', stderr } = progress.failure ?? {};
  return { node: planned.id, try: progress.try, cause, stderr: endOfStderr(stderr) };
}
