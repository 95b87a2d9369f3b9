import type { Commit, NodeEvent, OperatorEvent, RunEvent, Summary, TryEnd } from '../run/events.ts';
import { splitNodeId } from '../workflow/graph.ts';
import { formatRow, type TraceRow } from './schema.ts';
import { formatTimestamp } from './timestamp.ts';

/** A commit's lines of the trace. They depend on that commit alone. */
export function renderRows(commit: Commit): string {
  return rowsOf(commit).map(formatRow).join('');
}

export function rowsOf({ events, atUs, summary }: Commit): TraceRow[] {
  const rows: TraceRow[] = [];
  events.forEach((event, index) => {
    const row = rowOf(event);
    if (!row) return;
    row.timestamp = formatTimestamp(atUs + index);
    row.event = event.type;
    if ('node' in event) nameNode(row, event, summary);
    rows.push(row);
  });
  return rows;
}

function nameNode(row: TraceRow, event: NodeEvent | OperatorEvent, { run, attempt }: Summary): void {
  if (event.node === undefined) return;
  const { task, key } = splitNodeId(event.node);
  row.analysis_node_id = `${run.uid}:${attempt}:${event.node}`;
  row.node_id = event.node;
  row.node_name = task;
  row.sample_id = key;
  row.script_id = event.script;
  if ('try' in event) row.try = event.try;
  if ('observedUs' in event && event.observedUs !== undefined) row.observed_at = formatTimestamp(event.observedUs);
}

/** The cells that are particular to an event. `status` is left empty where the event does not tell it. */
function rowOf(event: RunEvent): TraceRow | undefined {
  switch (event.type) {
    case 'run.begin':
      return { level: 'INFO', status: 'running', name: event.who, value: event.trigger?.description };
    case 'run.resume':
      return { level: 'INFO', status: 'running', name: event.who };
    case 'run.halt':
      return { level: 'WARN', status: 'running', error: event.cause };
    case 'run.end':
      return { level: END_LEVELS[event.status], status: event.status, error: event.refusal, value: event.errors };
    case 'cache.reset':
      return { level: 'INFO' };
    case 'node.create':
      return { level: 'DEBUG', status: 'ready', cpus: event.launch.cpus };
    case 'node.submit':
      return { level: 'INFO', status: 'submitted', job_id: event.job };
    case 'node.delay':
      return { level: 'INFO', value: event.reason };
    case 'node.running':
      return { level: 'INFO', status: 'running', job_id: event.job, host: event.host, cpus: event.cpus };
    case 'node.completed':
      return endingRow('INFO', 'done', undefined, event);
    case 'node.failed':
      return endingRow('ERROR', 'failed', event.failure.cause, event);
    case 'node.stopped':
      return endingRow('WARN', 'stopped', event.reason, event);
    case 'node.retry':
      return { level: 'WARN', status: 'pending', value: event.notBeforeUs && formatTimestamp(event.notBeforeUs) };
    case 'node.withdraw':
      return { level: 'INFO', status: 'pending' };
    case 'node.abort':
      return { level: event.off ? 'INFO' : 'WARN', status: 'skipped', error: event.reason };
    case 'node.reset':
      return { level: 'INFO', status: 'pending', value: event.reason };
    case 'node.reuse':
      return { level: 'INFO', status: 'done' };
    case 'node.rerun':
      return { level: 'INFO', status: 'pending', rerun_reason: event.reason };
    case 'node.event':
      return signalRow(event, event.name, event.set ? 'set' : 'clear');
    case 'node.meter':
      return signalRow(event, event.name, event.value);
    case 'node.label':
      return signalRow(event, event.name, event.text);
    case 'node.child':
      return signalRow(event, event.command, event.text);
    case 'node.add':
      return { level: 'INFO', status: 'pending', name: event.by };
    case 'node.late':
      return { level: 'WARN', value: formatTimestamp(event.deadlineUs) };
    case 'operator.cancel':
      return { level: 'WARN', status: 'stopping', name: event.who, value: event.reason };
    default:
      return 'who' in event ? { level: 'INFO', name: event.who, value: event.reason } : undefined;
  }
}

const END_LEVELS = { finished: 'INFO', stopped: 'WARN', failed: 'ERROR' } as const;

function endingRow(level: TraceRow['level'], status: string, error: string | undefined, end: TryEnd): TraceRow {
  return {
    level,
    status,
    error,
    job_id: end.job,
    host: end.host,
    cpus: end.cpus,
    exit_code: end.exitCode,
    wall_ms: end.usage?.wallMs,
    cpu_ms: end.usage?.cpuMs,
    peak_memory_mb: end.usage?.peakMemoryMb,
  };
}

/** An operator may signal for a node that is not running. */
function signalRow({ line }: { line?: number }, name: string, value: string | number): TraceRow {
  return { level: 'INFO', status: line === undefined ? undefined : 'running', name, value };
}
