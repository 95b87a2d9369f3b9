import type { NodeEvent, NodeStatus, Untried } from '../events.ts';
import { nodeOf } from '../net/relatives.ts';
import { setProgress } from '../net/update.ts';
import { unwireWait } from '../net/wire.ts';
import type { OpenTry, Progress, RunState, Work } from '../state.ts';
import { withSignal } from './signals.ts';

export function evolveNode(state: RunState, event: NodeEvent): void {
  const { journal, net } = state;
  const node = nodeOf(net, { id: event.node });
  const { open } = node.progress;
  const progress = progressAfter(node.progress, event, net.graph.workdir);
  setProgress(state, node, progress);

  const stamp = progress.work?.recipe.id ?? 0;
  if (stamp > net.lastStamp) journal.set(net, 'lastStamp', stamp);
  if (progress.open && !open) journal.put(net.open, progress.open.launch.id, node);
  if (open && !progress.open) {
    journal.put(net.open, open.launch.id, undefined);
    for (const { ask } of open.waits ?? []) unwireWait(state, open.launch.id, ask);
  }
}

function progressAfter(before: Progress, event: NodeEvent, workdir: string): Progress {
  switch (event.type) {
    case 'node.create': {
      const { launch, needs, unused } = event;
      const work = { recipe: launch, workdir, needs, unused };
      return { ...before, status: 'ready', try: launch.try, work, open: { launch, line: 0 } };
    }
    case 'node.submit':
      return whileOpen(before, 'submitted', { job: event.job });
    case 'node.delay':
      return whileOpen(before, before.status, { delay: event.reason });
    case 'node.running': {
      const { line, job, host } = event;
      return { ...whileOpen(before, 'running', { line, job, host, delay: undefined }), started: true };
    }
    case 'node.child':
      return whileOpen(before, before.status, { line: event.line });
    case 'node.event':
    case 'node.meter':
    case 'node.label': {
      const heard = event.line === undefined ? before : whileOpen(before, before.status, { line: event.line });
      return { ...heard, signals: withSignal(before.signals, event) };
    }
    case 'node.completed': {
      const { untried, inputs, sums } = event;
      const work = untried ? { ...untried, workdir } : before.work;
      return resting(before, 'done', work && (inputs || sums) ? { ...work, inputs, sums } : work);
    }
    case 'node.failed':
      return { ...resting(before, 'failed', before.work), failures: before.failures + 1, failure: event.failure };
    case 'node.stopped':
      return { ...resting(before, 'stopped', before.work), reason: event.reason };
    case 'node.retry':
      return { ...before, status: 'pending', retryUs: event.notBeforeUs, started: undefined, signals: undefined };
    case 'node.withdraw':
      return { ...before, status: 'pending', try: before.try - 1, work: undefined, open: undefined };
    case 'node.abort':
      if (event.off) return { ...resting(before, 'skipped', offWork(event.off, workdir)), reason: event.reason };
      return { ...before, status: 'skipped', reason: event.reason, retryUs: undefined };
    case 'node.reset':
      return { ...before, status: 'pending', reason: undefined, work: undefined, reused: undefined };
    case 'node.reuse':
      return reused(before);
    case 'node.rerun':
      return { status: 'pending', try: before.try, failures: 0, hold: before.hold, rerunReason: event.reason };
    case 'node.late':
      return { ...before, late: true };
    case 'node.add':
      return before;
  }
}

function whileOpen(before: Progress, status: NodeStatus, change: Partial<OpenTry>): Progress {
  if (!before.open) throw new Error('The log reports on a launch that is not open.');
  return { ...before, status: before.status === 'stopping' ? 'stopping' : status, open: { ...before.open, ...change } };
}

/** Most of a large run's nodes stay like this, so it holds nothing that is of no more use. */
function resting(before: Progress, status: NodeStatus, work: Work | undefined): Progress {
  const { failures, started, signals, rerunReason, hold, late } = before;
  return { status, try: before.try, failures, work, started, signals, rerunReason, hold, late };
}

function offWork(untried: Untried, workdir: string): Work {
  return { ...untried, workdir, off: true };
}

function reused(before: Progress): Progress {
  if (!before.earlier) throw new Error('The log reuses a result that it does not have.');
  const { signals, added: _, ...work } = before.earlier;
  return { status: 'done', try: before.try, failures: 0, work, signals, reused: true, hold: before.hold };
}
