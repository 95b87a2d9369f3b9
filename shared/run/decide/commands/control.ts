import type { Control, Request } from '../../../protocol/commands.ts';
import { Refusal } from '../../../refusal.ts';
import { plural } from '../../../views/words.ts';
import { describeOperator } from '../../evolve/life.ts';
import { selectNodes } from '../../select.ts';
import type { RunNode } from '../../state.ts';
import { about, type Draft } from '../draft.ts';
import { recall } from '../recall.ts';
import { type Context, choose, names } from './choose.ts';
import { hold, release } from './hold.ts';
import { complete, rerun } from './repair.ts';
import { signal } from './signal.ts';

/** Carries out an operator's command on a live run and says what it did, or throws why it cannot. */
export function control(draft: Draft, request: Request, command: Control): string {
  const { who, reason } = request;
  const record: Context['record'] = (type, node) => draft.emit({ type, who, reason, ...(node && about(node)) });
  const context = { draft, operator: describeOperator(request), record };
  if (command.kind === 'cancel') return cancel(context, command.drain);
  if (draft.state.facts.cancel) {
    throw new Refusal({ cause: `run "${draft.runId}" is being cancelled`, remedy: 'Resume it once it has stopped.' });
  }
  if (command.kind === 'signal') return signal(context, command);

  const nodes = selectNodes(draft.state, command.nodes);
  switch (command.kind) {
    case 'hold':
      return hold(context, nodes);
    case 'release':
      return release(context, nodes);
    case 'kill':
      return kill(context, nodes);
    case 'rerun':
      return rerun(context, nodes, command.downstream);
    case 'complete':
      return complete(context, nodes);
  }
}

function cancel({ draft, operator, record }: Context, drain?: true): string {
  const open = [...draft.state.net.open.values()];
  record('operator.cancel');
  recall(draft, open, drain ? undefined : `cancelled by ${operator}`);
  return `Cancelling run ${draft.runId}: ${plural(open.length, 'launched node')} to stop.`;
}

function kill({ draft, operator, record }: Context, nodes: RunNode[]): string {
  const remedy = 'Only a launched node can be killed. Use hold for one that waits, or cancel for the whole run.';
  const open = choose(nodes, 'kill', remedy, ({ progress }) => progress.open !== undefined);
  for (const node of open) record('operator.kill', node);
  recall(draft, open, `killed by ${operator}`);
  return `Killing ${names(open)}.`;
}
