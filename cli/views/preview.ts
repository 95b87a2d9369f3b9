import type { PreviewStep } from '../../shared/protocol/commands.ts';
import { formatCount } from '../../shared/views/words.ts';
import { printJson, printLines } from '../terminal/print.ts';

const TOTALS: Record<PreviewStep['action'], string> = {
  run: 'to run',
  rerun: 'to run again',
  reuse: 'to reuse',
  off: 'off',
  scatter: 'to scatter during the run',
};

/** A dry run's result: a line for each node on standard output, and the totals on standard error. */
export async function printPreview(steps: PreviewStep[], { json }: { json?: boolean }): Promise<void> {
  if (json) return printJson(steps);
  await printLines(steps.map(({ action, node, reason }) => `${action.padEnd(8)}${node}${reason ? `  ${reason}` : ''}`));
  const totals = Object.entries(TOTALS).flatMap(([action, words]) => {
    const count = steps.filter((step) => step.action === action).length;
    return count > 0 ? `${formatCount(count)} ${words}` : [];
  });
  process.stderr.write(`Dry run: ${totals.join(', ') || 'no nodes'}. Nothing was started.\n`);
}
