import { expect } from 'vitest';
import { Layout } from '../../shared/files/layout.ts';
import { createLogReader } from '../../shared/files/log-reader.ts';
import { renderRows } from '../../shared/trace/rows.ts';
import { TRACE_HEADER } from '../../shared/trace/schema.ts';
import type { Workspace } from '../support/workspace.ts';

export const LEDGER = 'ledger';

/**
 * Two scatters and a gather, whose commands keep their own account of what ran. Each holds a lock on its node for as
 * long as any process of it lives, so a try that starts beside another finds the lock taken.
 */
export function writeLedgeredWorkflow(workspace: Workspace, width: number): void {
  workspace.write(
    'work.sh',
    `note() { echo "$1 $HEADWATER_NODE $HEADWATER_TRY" >> '${workspace.path(LEDGER)}'; }
     exec 9>> "${workspace.path('lock')}-$HEADWATER_NODE"
     note start
     flock -n 9 || note overlap
     sleep 0.$((RANDOM % 3))
     note end`,
  );
  workspace.workflow(`
    tables: { items: { range: [1, ${width}] } }
    defaults: { retries: 100 }
    tasks:
      first: { each: items, script: work.sh }
      second: { each: items, needs: [first], script: work.sh }
      last: { needs: [second], script: work.sh }
  `);
}

/** Only a try whose launcher was killed may be followed by another. */
export function expectSoundLedger(workspace: Workspace, width: number, launchersKilled = 0): void {
  const lines = workspace.lines(LEDGER);
  const starts = lines.filter((line) => line.startsWith('start '));
  const endOf = (node: string) => lines.findLastIndex((line) => line.startsWith(`end ${node} `));
  const startOf = (node: string) => lines.findIndex((line) => line.startsWith(`start ${node} `));

  expect(lines.filter((line) => line.startsWith('overlap '))).toEqual([]);
  expect(starts).toEqual([...new Set(starts)]);
  expect(starts.length - (2 * width + 1)).toBeLessThanOrEqual(launchersKilled);
  for (let item = 1; item <= width; item++) {
    const order = [0, endOf(`first[${item}]`), startOf(`second[${item}]`), endOf(`second[${item}]`), startOf('last')];
    expect(order, `item ${item}`).toEqual(order.toSorted((one, other) => one - other));
  }
  expect(endOf('last')).toBe(lines.length - 1);
}

/** However many owners had a hand in an embedded run's trace, it is its log rendered in one go. */
export async function expectTraceOfLog(workspace: Workspace): Promise<void> {
  const layout = new Layout(workspace.folder);
  const traces = new Map<number, string>();
  for await (const commits of createLogReader(layout).read(workspace.id, 0)) {
    for (const commit of commits) {
      const { attempt } = commit.summary;
      traces.set(attempt, (traces.get(attempt) ?? TRACE_HEADER) + renderRows(commit));
    }
  }
  const folder = `.headwater/runs/${workspace.id}`;
  for (const [attempt, text] of traces) expect(workspace.read(`${folder}/attempts/${attempt}/trace.tsv`)).toBe(text);
  expect(workspace.read(`${folder}/trace.tsv`)).toBe(traces.get(traces.size));
}
