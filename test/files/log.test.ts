import { expect } from 'vitest';
import { Layout } from '../../shared/files/layout.ts';
import { createLogReader } from '../../shared/files/log-reader.ts';
import { ownLog } from '../../shared/files/owned-log.ts';
import type { Commit } from '../../shared/run/events.ts';
import type { LogReader } from '../../shared/services/ports.ts';
import { test } from '../support/workspace.ts';

const commit = (sequence: number, text: string) =>
  ({ sequence, events: [{ type: 'text.send', id: '', text }] }) as Commit;

const lease = (number: number, isHeld = () => true) => ({ number, isHeld, release() {} });

async function textsOf(log: LogReader, after = 0): Promise<string[]> {
  const texts = [];
  for await (const page of log.read('run', after))
    texts.push(...page.map(({ events }) => (events[0] as { text: string }).text));
  return texts;
}

test('what a deposed owner writes after its successor has measured the log is never acted on, and never read', async ({
  workspace,
}) => {
  const layout = new Layout(workspace.folder);
  let isDeposed = false;
  const deposed = ownLog(
    layout,
    'run',
    lease(1, () => !isDeposed),
  );
  await deposed.append(commit(1, 'first'));
  isDeposed = true;
  const successor = ownLog(layout, 'run', lease(2));

  await expect(deposed.append(commit(2, 'late'))).rejects.toThrow('taken the run over');
  expect(await textsOf(successor)).toEqual(['first']);
  await successor.append(commit(2, 'second'));

  expect(await textsOf(createLogReader(layout))).toEqual(['first', 'second']);
});

test('a reader takes up where it stopped, across segments and lines longer than a page', async ({ workspace }) => {
  const layout = new Layout(workspace.folder);
  const reader = createLogReader(layout);
  const long = 'é'.repeat(1 << 20);
  await ownLog(layout, 'run', lease(1)).append(commit(1, 'first'));
  expect(await textsOf(reader)).toEqual(['first']);

  await ownLog(layout, 'run', lease(4)).append(commit(2, long));

  expect([await textsOf(reader, 1), await textsOf(reader, 2), (await reader.last('run'))?.sequence]).toEqual([
    [long],
    [],
    2,
  ]);
});
