import type { RunNode } from '../run/state.ts';
import type { Cell } from '../trace/schema.ts';
import { formatTimestamp } from '../trace/timestamp.ts';
import { runMsOf, type Try } from './history.ts';
import type { Past } from './past.ts';

/** Nextflow's default columns. The last three are not measured. */
export const NEXTFLOW_COLUMNS =
  'task_id hash native_id name status exit submit duration realtime %cpu peak_rss peak_vmem rchar wchar'.split(' ');

const STATUSES: Record<Try['status'], string> = {
  ready: 'NEW',
  submitted: 'SUBMITTED',
  running: 'RUNNING',
  done: 'COMPLETED',
  failed: 'FAILED',
  stopped: 'ABORTED',
};

/** A row for each node that the attempt tried or reused, from its latest try, with Nextflow's `-` for what is unknown. */
export function* nextflowRows({ state: { facts, net }, history }: Past): Iterable<Cell[]> {
  for (const node of net.nodes.values()) {
    const entry = history.tries.get(node.planned.id)?.at(-1);
    if (entry && (entry.attempt === facts.attempt || node.progress.reused))
      yield cellsOf(node, entry).map((cell) => cell ?? '-');
  }
}

function cellsOf({ planned, progress }: RunNode, entry: Try): Cell[] {
  const { launch, usage, endedUs } = entry;
  const submittedUs = entry.submittedUs ?? entry.createdUs;
  const runMs = runMsOf(entry);
  return [
    launch.id,
    `${launch.script.slice(0, 2)}/${launch.script.slice(2, 8)}`,
    entry.job,
    planned.key ? `${planned.task.name} (${planned.key})` : planned.id,
    progress.reused ? 'CACHED' : STATUSES[entry.status],
    entry.exitCode,
    formatTimestamp(submittedUs).slice(0, 23).replace('T', ' '),
    endedUs && formatSpan(Math.max((endedUs - submittedUs) / 1000, runMs ?? 0)),
    runMs === undefined ? undefined : formatSpan(runMs),
    runMs && usage?.cpuMs !== undefined ? `${((100 * usage.cpuMs) / runMs).toFixed(1)}%` : undefined,
    usage?.peakMemoryMb === undefined ? undefined : formatMemory(usage.peakMemoryMb),
    undefined,
    undefined,
    undefined,
  ];
}

/** As Nextflow spells them: `219ms`, `2.5s`, `1m 23s`, `1h 4s`. */
function formatSpan(spanMs: number): string {
  if (spanMs < 1000) return `${Math.floor(spanMs)}ms`;
  if (spanMs < 60_000) return `${Number((spanMs / 1000).toFixed(1))}s`;
  const seconds = Math.round(spanMs / 1000);
  const parts = { d: seconds / 86_400, h: (seconds / 3600) % 24, m: (seconds / 60) % 60, s: seconds % 60 };
  return Object.entries(parts)
    .flatMap(([unit, amount]) => (amount >= 1 ? `${Math.floor(amount)}${unit}` : []))
    .join(' ');
}

function formatMemory(megabytes: number): string {
  return megabytes < 1024 ? `${Number(megabytes.toFixed(1))} MB` : `${Number((megabytes / 1024).toFixed(1))} GB`;
}
