import { selectNodes } from '../../shared/run/select.ts';
import type { RunFacts, RunNode } from '../../shared/run/state.ts';
import type { Backend } from '../../shared/services/backend.ts';
import { loadRun } from '../../shared/services/load.ts';
import { foldToFit } from '../../shared/views/fold.ts';
import { describeNode, statusOf, viewNode } from '../../shared/views/status.ts';
import { surroundingsOf } from '../../shared/views/surroundings.ts';
import {
  byUrgency,
  describeTally,
  type ShownStatus,
  shownStatus,
  sumTallies,
  type TaskTally,
} from '../../shared/views/tally.ts';
import { formatCount, formatDuration, formatTime } from '../../shared/views/words.ts';
import { printJson, printLines } from '../terminal/print.ts';
import { alignColumns } from '../terminal/table.ts';

const MAX_TASKS = 40;
const MAX_NODES = 40;
const QUIET: ShownStatus[] = ['pending', 'ready', 'done', 'off'];

export async function showStatus(
  backend: Backend,
  runId: string,
  selectors: string[],
  { json, all }: { json?: boolean; all?: boolean },
): Promise<void> {
  const state = await loadRun(backend, runId);
  const surroundings = await surroundingsOf(backend, state.facts);
  const view = statusOf(state, surroundings);
  const everyNode = [...state.net.nodes.values()];
  const asked = selectors.length > 0 ? selectNodes(state, selectors) : undefined;
  if (json) return printJson(asked ? { ...view, nodes: asked.map(viewNode) } : view);

  const nodes = asked ?? (all || everyNode.length <= MAX_NODES ? everyNode : mostNotable(everyNode));
  const unlisted = asked ? 0 : everyNode.length - nodes.length;
  const hasScatters = view.tasks.length < everyNode.length || unlisted > 0;
  const sections = [
    [
      `Run ${runId} ${view.interrupted ? 'was interrupted' : `${view.endedAt ? '' : 'is '}${view.status}`}: ${describeTally(sumTallies('', view.tasks))}.`,
      describeAttempt(state.facts, surroundings.nowUs),
      ...view.notes,
    ],
    hasScatters && !asked
      ? alignColumns([['TASK', 'NODES', 'STATUS'], ...foldToFit(view.tasks, MAX_TASKS).map(taskRow)])
      : [],
    nodes.length > 0 ? alignColumns([['NODE', 'STATUS', 'TRY', 'DETAIL'], ...nodes.map(nodeRow)]) : [],
    unlisted > 0 ? [`--all lists the ${formatCount(unlisted)} other nodes.`] : [],
  ];
  await printLines(sections.flatMap((lines, index) => (index > 0 && lines.length > 0 ? ['', ...lines] : lines)));
}

function describeAttempt({ attempt, definition, site, startedUs, endedUs }: RunFacts, nowUs: number): string {
  const time = formatDuration(((endedUs ?? nowUs) - startedUs) / 1000);
  const span = endedUs === undefined ? `, ${time} ago` : ` and took ${time}`;
  return `Attempt ${attempt} of ${definition.workflow.name} on site ${site} started at ${formatTime(startedUs)}${span}.`;
}

function mostNotable(nodes: RunNode[]): RunNode[] {
  return nodes.filter(isNotable).sort(byUrgency).slice(0, MAX_NODES);
}

function isNotable({ progress }: RunNode): boolean {
  return !QUIET.includes(shownStatus(progress)) || Boolean(progress.hold || progress.late || progress.signals);
}

function taskRow(tally: TaskTally): string[] {
  return [tally.task, tally.awaitsTable ? '?' : formatCount(tally.total), describeTally(tally)];
}

function nodeRow(node: RunNode): string[] {
  const { planned, progress } = node;
  return [planned.id, shownStatus(progress), progress.try > 0 ? String(progress.try) : '', describeNode(node)];
}
