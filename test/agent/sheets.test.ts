import { mkdirSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sumOf } from '../../agent/spool/stamp.ts';
import type { WantedSheet } from '../../shared/protocol/look.ts';
import { TestSite, until } from './site.ts';

const [PART, WHOLE] = ['id\n1\n', 'id\n1\n2\n'];
const sum = sumOf(Buffer.from(WHOLE));
const HOUR_MS = 3_600_000;

interface Case {
  wanted: Omit<WantedSheet, 'path'>;
  /** Where and when launch 1 ran, if it did. */
  ran?: { host: string; agoMs: number };
  graceMs?: number;
  /** What the agent's host shows, at first and a moment after its first look. */
  shows?: [string, string];
}

async function read({ wanted, ran, graceMs = HOUR_MS, shows = [PART, WHOLE] }: Case) {
  const site = new TestSite({ config: { graceMs } });
  await site.agent.quiet();
  if (ran) {
    const at = (Date.now() - ran.agoMs) / 1000;
    mkdirSync(dirname(site.status(1)), { recursive: true });
    writeFileSync(site.status(1), `\x1eclaim\t${at}\t50\t7.1\tsge\t${ran.host}\tboot\t40\t1\n\x1eexit\t${at}\t0\n`);
  }
  site.put('a.csv', shows[0]);
  site.order({ look: { id: 4, workdir: '.', sheets: [{ path: 'a.csv', ...wanted }], paths: [] } });
  await new Promise(setImmediate);
  site.put('a.csv', shows[1]);
  const sheet = await until(() => site.batches.find((batch) => batch.seen)?.seen?.sheets['a.csv']);
  return 'problems' in sheet ? sheet.problems[0]?.cause : sheet.rows.flat().join();
}

describe('a sheet that another host has just written', () => {
  const ran = { host: 'elsewhere', agoMs: 0 };

  test.each<[string, Case['wanted']]>([
    ['that it must have', { sum, writer: { launch: 1 } }],
    ['that it had, if its task is reused', { writer: { launch: 1, sum } }],
  ])('is read once it has the sum %s', async (_, wanted) => {
    expect(await read({ wanted, ran })).toBe('1,2');
  });

  test('is read after the grace period if it was never summed, even by a clock that is minutes ahead', async () => {
    expect(await read({ wanted: { writer: { launch: 1 } }, ran: { ...ran, agoMs: 120_000 }, graceMs: 2000 })).toBe(
      '1,2',
    );
  });

  test('may be edited before a resume, and is read after the grace period', async () => {
    const wanted = { writer: { launch: 1, sum } };
    expect(await read({ wanted, ran, graceMs: 2000, shows: [PART, 'id\n3\n'] })).toBe('3');
  });
});

describe.each<[string, Case['ran']]>([
  ['this host wrote', { host: hostname(), agoMs: 0 }],
  ['was written long ago', { host: 'elsewhere', agoMs: 2 * HOUR_MS }],
])('nothing waits for a sheet that %s', (_, ran) => {
  const shows: Case['shows'] = [PART, PART];

  test('if it was never summed', async () => {
    expect(await read({ wanted: { writer: { launch: 1 } }, ran, shows })).toBe('1');
  });

  test('if it has changed', async () => {
    expect(await read({ wanted: { sum, writer: { launch: 1 } }, ran, shows })).toBe(
      'it has changed since its task wrote it',
    );
  });
});

test('nothing waits for the sheet of a task that an operator completed', async () => {
  expect(await read({ wanted: { writer: { launch: 1 } }, shows: [PART, PART] })).toBe('1');
});
