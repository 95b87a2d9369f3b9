import { Refusal } from '../../../refusal.ts';
import type { OperatorEvent } from '../../events.ts';
import { listed } from '../../listed.ts';
import type { RunNode } from '../../state.ts';
import type { Draft } from '../draft.ts';

/** One operator's command, as it is being carried out. */
export interface Context {
  draft: Draft;
  /** Who, and why. */
  operator: string;
  record(type: Exclude<OperatorEvent['type'], 'operator.reload'>, node?: RunNode): void;
}

/** The nodes that a command can act on. A task or a glob may well pick others too, but it must pick one. */
export function choose(nodes: RunNode[], verb: string, remedy: string, isFit: (node: RunNode) => boolean): RunNode[] {
  const fit = nodes.filter(isFit);
  if (fit.length > 0) return fit;
  const statuses = nodes.map(({ planned, progress }) => `${planned.id} (${progress.status})`);
  throw new Refusal({
    cause: nodes.length > 0 ? `cannot ${verb} ${listed(statuses)}` : `there is no node to ${verb}`,
    remedy,
  });
}

export function names(nodes: RunNode[]): string {
  return listed(nodes.map(({ planned }) => planned.id));
}
