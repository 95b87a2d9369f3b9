import type { RunNode, RunState } from '../../run/state.ts';
import { describeNode } from '../status.ts';
import { type ShownStatus, shownStatus } from '../tally.ts';
import { boxNamesOf } from './dag.ts';
import { type Range, searchFor, type Window, windowOf } from './window.ts';

export interface NodeRow {
  id: string;
  status: ShownStatus;
  try: number;
  detail: string;
}

export interface NodeFilter {
  box?: string;
  status?: string;
  search?: string;
}

/** In the order of the plan, so that rows stay put while the run moves. */
export function nodeRowsOf(state: RunState, { box, status, search }: NodeFilter, range: Range): Window<NodeRow> {
  const boxNames = box === undefined ? undefined : boxNamesOf(state);
  const isFound = searchFor(search);
  const nodes = [...state.net.nodes.values()].filter(
    ({ planned, progress }) =>
      (!status || shownStatus(progress) === status) && boxNames?.get(planned.task.name) === box && isFound(planned.id),
  );
  return windowOf(nodes, range, rowOf);
}

function rowOf(node: RunNode): NodeRow {
  const { planned, progress } = node;
  return { id: planned.id, status: shownStatus(progress), try: progress.try, detail: describeNode(node) };
}
