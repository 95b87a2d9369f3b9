import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { renderBoard } from '../../cli/terminal/board.ts';
import { createEstimator } from '../../cli/terminal/estimate.ts';
import { safeLine, safeText } from '../../cli/terminal/safe.ts';
import type { RunFacts } from '../../shared/run/state.ts';
import { foldToFit } from '../../shared/views/fold.ts';
import { type Counts, countOf, type TaskTally } from '../../shared/views/tally.ts';
import { formatDuration } from '../../shared/views/words.ts';

const facts = { run: { id: 'demo' }, status: 'running', attempt: 1, startedUs: 0 } as RunFacts;
const screen = { columns: 80, rows: 24, colour: false, nowUs: 65e6, leftMsOf: () => undefined };

function tally(task: string, counts: Counts, signals?: string): TaskTally {
  return { task, counts, total: countOf(counts), reused: 0, signals };
}

test('escapes show as text', () => {
  expect(safeLine('a\x1b[2J\u009b\u202e\n\tb é')).toBe('a\\x1b[2J\\u009b\\u202e\\n\\tb é');
  expect(safeText('one\r\n\ttwo\rthree\x07')).toBe('one\n\ttwo\\rthree\\x07');
});

test('JSON that was made safe means the same', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), fc.constantFrom('\x7f', '\u009b', '\u2028', '\x1b'), (text, mark) => {
      expect(JSON.parse(safeText(JSON.stringify(text + mark)))).toBe(text + mark);
    }),
    { seed: 1 },
  );
});

test('each task has a bar with its counts, meters and time left', () => {
  const tallies = [
    tally('model', { running: 1 }, 'hour=12'),
    tally('post', { done: 4, failed: 1, running: 1, pending: 9 }),
  ];

  expect(
    renderBoard(facts, tallies, { ...screen, leftMsOf: ({ task }) => (task === 'post' ? 90_000 : undefined) }),
  ).toEqual([
    '4/16 running 1m 05s  demo',
    '  model ▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒   0/1  1 running, hour=12',
    '  post  ████×▒·········  4/15  1 failed, 1 running, 1m 30s left',
  ]);
});

test('a frame fits any window, and holds no escape of its own making without colour', () => {
  const counts = fc.record({ done: fc.nat(99_999), failed: fc.nat(3), running: fc.integer({ min: 1, max: 9 }) });
  const row = fc.tuple(
    fc.stringMatching(/^[a-c.\d]{1,70}$/),
    counts,
    fc.string({ unit: fc.constantFrom('漢', '\x1b', 'x', '\n'), maxLength: 60, size: 'max' }),
  );
  const window = fc.record({ columns: fc.integer({ min: 10, max: 200 }), rows: fc.integer({ min: 4, max: 50 }) });
  fc.assert(
    fc.property(fc.array(row, { minLength: 1, maxLength: 40, size: 'max' }), window, (rows, size) => {
      const lines = renderBoard(
        facts,
        rows.map((parts) => tally(...parts)),
        { ...screen, ...size },
      );
      expect(lines.length).toBeLessThan(size.rows);
      expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThan(size.columns);
      expect(lines.join('')).not.toMatch(/\p{Cc}/u);
    }),
    { seed: 1, numRuns: 50 },
  );
});

test('tasks fold by number, then by group, and at last those that need attention stay', () => {
  const tallies = [
    tally('gfs.post.f000', { done: 1 }),
    tally('gfs.post.f003', { done: 1 }),
    tally('gfs.model', { running: 1 }),
    tally('plot', { pending: 1 }),
    tally('qc', { failed: 1 }),
  ];
  const namesAt = (max: number) => foldToFit(tallies, max).map(({ task, total }) => `${task} ${total}`);

  expect(namesAt(4)).toEqual(['gfs.post.f* 2', 'gfs.model 1', 'plot 1', 'qc 1']);
  expect(namesAt(3)).toEqual(['gfs.* 3', 'plot 1', 'qc 1']);
  expect(namesAt(2)).toEqual(['qc 1', '(2 others) 4']);
});

test('time left follows the pace so far, and counts down between endings', () => {
  const estimate = createEstimator();

  expect(estimate(tally('a', { running: 2, ready: 4 }), 0)).toBeUndefined();
  expect(estimate(tally('a', { done: 2, running: 2, ready: 2 }), 10_000)).toBe(20_000);
  expect(estimate(tally('a', { done: 2, running: 2, ready: 2 }), 15_000)).toBe(15_000);
});

test('durations round into the next unit', () => {
  expect([-5, 999.6, 9960, 59_600, 3_599_600, 90e6].map(formatDuration)).toEqual([
    '0ms',
    '1.0s',
    '10s',
    '1m 00s',
    '1h 00m',
    '1d 01h',
  ]);
});
