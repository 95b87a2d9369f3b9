import { splitNodeId } from '../../../shared/workflow/graph.ts';
import type { Ticket } from '../executor.ts';

const MARK = '.hw-';

/** Unique, and legal for every scheduler and as a file name. The task comes first, as `qstat` shows ten characters. */
export function jobNameOf(tickets: Ticket[], randomId: string): string {
  const tasks = new Set(tickets.map(({ launch }) => splitNodeId(launch.node).task));
  const [task = ''] = tasks;
  const label = (tasks.size === 1 ? task : `${task}+${tasks.size - 1}`).slice(-40).replace(/[^\w.+-]/g, '_');
  return `${/^[a-z]/i.test(label) ? '' : '_'}${label}${MARK}${randomId}`;
}

/** Whether some agent could have given this name. If so, it is safe as a file name. */
export function isOurName(name: string): boolean {
  return /^[\w.+-]{1,100}$/.test(name) && name.includes(MARK);
}

/** Reads a claim's `123.4` or `123_4`. */
export function splitElementId(text = ''): { id: string; index: number } | undefined {
  const [, id, index = '1'] = /^(\d+)(?:[._](\d+))?$/.exec(text) ?? [];
  return id ? { id, index: Number(index) } : undefined;
}
