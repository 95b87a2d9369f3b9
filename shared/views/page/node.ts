import { valuesOf } from '../../run/decide/recipe.ts';
import type { RunNode, RunState } from '../../run/state.ts';
import { queueMsOf, runMsOf, type Try } from '../history.ts';
import type { Surroundings } from '../site.ts';
import { type Explanation, explain } from '../why.ts';
import { abridge } from '../words.ts';
import { type SignalsView, signalsOf } from './signals.ts';

export interface NodeDetail {
  why: Explanation;
  description?: string;
  isHeld: boolean;
  signals?: SignalsView;
  command?: string;
  values: { kind: 'cwd' | 'env' | 'input' | 'output' | 'list'; name: string; value: string }[];
}

export interface TryView extends Pick<Try, 'attempt' | 'status' | 'job' | 'host' | 'startedUs' | 'usage'> {
  launch: number;
  try: number;
  queueMs?: number;
  runMs?: number;
  cause?: string;
  asked: Pick<Try['launch'], 'cpus' | 'memoryMb' | 'timeSeconds'>;
}

const MAX_LIST_MEMBERS = 8;

export function detailOf(state: RunState, node: RunNode, surroundings: Surroundings): NodeDetail {
  const { planned, progress } = node;
  return {
    why: explain(state, node, surroundings),
    description: planned.task.description,
    isHeld: progress.hold !== undefined,
    signals: signalsOf(node),
    command: state.texts.get(progress.work?.recipe.script ?? '') ?? planned.task.script,
    values: planned.awaitsTable || planned.off ? [] : listValues(state, node),
  };
}

export function viewTry(entry: Try, nowUs: number): TryView {
  const { launch, attempt, status, job, host, startedUs, usage } = entry;
  return {
    launch: launch.id,
    try: launch.try,
    attempt,
    status,
    job,
    host,
    startedUs,
    usage,
    queueMs: queueMsOf(entry, nowUs),
    runMs: runMsOf(entry, nowUs),
    cause: entry.failure?.cause ?? entry.reason,
    asked: { cpus: launch.cpus, memoryMb: launch.memoryMb, timeSeconds: launch.timeSeconds },
  };
}

/** What its latest try was given, or else what its first will be. */
function listValues(state: RunState, node: RunNode): NodeDetail['values'] {
  const { cwd, env, inputs, outputs, lists = {} } = node.progress.work?.recipe ?? valuesOf(state, node);
  const describeList = (list: string | readonly string[]) => {
    const members = typeof list === 'string' ? (state.texts.get(list) ?? '').split('\n').filter(Boolean) : list;
    return abridge(members, MAX_LIST_MEMBERS, (member) => member).join('\n');
  };
  const named = (kind: 'env' | 'input' | 'output', values: Record<string, string> = {}) =>
    Object.entries(values).map(([name, value]) => ({ kind, name, value }));
  return [
    { kind: 'cwd', name: 'Folder', value: cwd ?? node.progress.work?.workdir ?? state.net.graph.workdir },
    ...named('env', env),
    ...named('input', inputs),
    ...Object.entries(lists).map(([name, list]) => ({ kind: 'list' as const, name, value: describeList(list) })),
    ...named('output', outputs),
  ];
}
