import type { Commit, NodeStatus } from '../run/events.ts';
import type { RunNode } from '../run/state.ts';
import { rowsOf } from '../trace/rows.ts';
import { type Cell, formatLine, type TraceRow } from '../trace/schema.ts';
import { formatTimestamp } from '../trace/timestamp.ts';
import { runGraphOf } from './graph/tasks.ts';
import { renderDot } from './graph/text.ts';
import { coreHoursOf, runMsOf, type Try } from './history.ts';
import type { Past } from './past.ts';

/** pyflow's five states. A node that can no longer run stays `waiting` there. */
const STATES: Record<NodeStatus, string> = {
  pending: 'waiting',
  skipped: 'waiting',
  ready: 'queued',
  submitted: 'queued',
  running: 'running',
  stopping: 'running',
  done: 'complete',
  failed: 'error',
  stopped: 'error',
};

/** The files that come from the run as it stands, as lines with their endings, by name. */
export function pyflowTables(past: Past): Record<string, Iterable<string>> {
  const { state, history } = past;
  const nodes = [...state.net.nodes.values()];
  const triesOf = ({ planned }: RunNode) => history.tries.get(planned.id) ?? [];
  return {
    'taskstatus.txt': table('task state try exit_code updated', nodes, (node) => {
      const entry = triesOf(node).at(-1);
      const updatedUs = entry?.endedUs ?? entry?.startedUs ?? entry?.createdUs;
      const { status, work, try: number } = node.progress;
      return [
        node.planned.id,
        work?.off ? 'complete' : STATES[status],
        number,
        entry?.exitCode,
        updatedUs && formatTimestamp(updatedUs),
      ];
    }),
    'tasks.info.txt': table(INFO_COLUMNS, nodes, (node) => infoOf(past, node)),
    'tasks.corehourtime.txt': table('task tries seconds core_hours', nodes, (node) => {
      const tries = triesOf(node);
      const sum = (amountOf: (entry: Try) => number | undefined) =>
        tries.reduce((total, entry) => total + (amountOf(entry) ?? 0), 0);
      return [node.planned.id, tries.length, (sum(runMsOf) / 1000).toFixed(3), sum(coreHoursOf).toFixed(6)];
    }),
    'tasks.error.txt': table(
      'task attempt try time exit_code cause stderr',
      [...history.tries.values()].flat().filter(({ failure }) => failure),
      ({ launch, attempt, endedUs = 0, exitCode, failure }) => {
        return [
          launch.node,
          attempt,
          launch.try,
          formatTimestamp(endedUs),
          exitCode,
          failure?.cause,
          failure?.stderr?.trim(),
        ];
      },
    ),
    'tasks.dot': renderDot(runGraphOf(state), state.facts.run.id).map((line) => `${line}\n`),
    // With no header, so that its lines count the attempts.
    'workflow_run_history.txt': history.attempts.map(({ attempt, who, status, startedUs, endedUs, errors }) =>
      formatLine([
        formatTimestamp(startedUs),
        state.facts.run.id,
        attempt,
        who,
        status,
        endedUs && formatTimestamp(endedUs),
        errors,
      ]),
    ),
  };
}

export const TASK_HISTORY_HEADER = '#time\ttask\tstate\tattempt\ttry\n';

/** A commit's lines of `task.history.txt` and of `logs/workflow_log.txt`. `states` remembers each node's last state. */
export function pyflowLines(commit: Commit, states: Map<Cell, string>): { history: string; log: string } {
  const { run, attempt } = commit.summary;
  const rows = rowsOf(commit);
  const history = rows.map((row) => {
    const isOff = row.event === 'node.abort' && row.level === 'INFO';
    const state = row.node_id && row.status ? STATES[isOff ? 'done' : (row.status as NodeStatus)] : undefined;
    if (!state || states.get(row.node_id) === state) return '';
    states.set(row.node_id, state);
    return formatLine([row.timestamp, row.node_id, state, attempt, row.try]);
  });
  const log = rows.map((row) =>
    formatLine([`[${row.timestamp}] [${run.id}@${attempt}] [${row.level}] ${messageOf(row)}`]),
  );
  return { history: history.join(''), log: log.join('') };
}

function messageOf({ event, node_id, status, try: number, name, value, error, rerun_reason }: TraceRow): string {
  if (event === 'run.end') return `${error ? `${error} ` : ''}Workflow ${status}. Number of errors: ${value}`;
  const detail = [name, value, error, rerun_reason].filter((cell) => cell !== undefined && cell !== '').join(' ');
  return `${event}${node_id ? ` ${node_id}` : ''}${number ? ` try ${number}` : ''}${detail ? `: ${detail}` : ''}`;
}

const INFO_COLUMNS =
  'task type cores memory_mb time_seconds priority retries limits placement added_by dependencies cwd values command';

/** JSON keeps a script of many lines, and any value, whole within one cell. */
function infoOf({ state }: Past, { planned, adder }: RunNode): Cell[] {
  const { task } = planned;
  const { cwd, lists, ...values } = planned.awaitsTable ? {} : state.net.graph.valuesOf(planned, () => true);
  return [
    planned.id,
    task.script === undefined ? 'checkpoint' : 'command',
    task.cpus?.join() ?? 1,
    task.memoryMb?.join(),
    task.timeSeconds?.join(),
    task.placement?.priority ?? 0,
    task.retries ?? 0,
    task.limits?.join(),
    JSON.stringify(task.placement),
    adder?.planned.id,
    planned.needs.map(({ label }) => label).join(),
    cwd,
    // A list's members would make the file grow with the square of the run.
    JSON.stringify({ ...values, lists: lists && Object.keys(lists) }),
    JSON.stringify(task.script),
  ];
}

function* table<Item>(columns: string, items: Item[], cellsOf: (item: Item) => Cell[]): Iterable<string> {
  yield formatLine(`#${columns}`.split(' '));
  for (const item of items) yield formatLine(cellsOf(item));
}
