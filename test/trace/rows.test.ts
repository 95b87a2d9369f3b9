import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { RunEvent } from '../../shared/run/events.ts';
import { renderRows } from '../../shared/trace/rows.ts';
import { TRACE_COLUMNS, TRACE_HEADER } from '../../shared/trace/schema.ts';
import { formatTimestamp } from '../../shared/trace/timestamp.ts';
import { parseTrace } from '../support/workspace.ts';
import { commitOf, START_US } from '../views/support.ts';

const rowsOf = (...events: RunEvent[]) => parseTrace(TRACE_HEADER + renderRows(commitOf(events)));

test('the columns that readers rely on keep their names and order', () => {
  expect(TRACE_COLUMNS.slice(0, 19).join(' ')).toBe(
    'timestamp level event analysis_node_id node_id node_name status sample_id script_id rerun_reason error ' +
      'try job_id host cpus exit_code observed_at name value',
  );
});

test("a failed try's row has all that the event knows", () => {
  const [row] = rowsOf({
    type: 'node.failed',
    node: 'align[S01_1]',
    script: 'abc123',
    try: 2,
    observedUs: START_US - 1,
    failure: { kind: 'exit', cause: 'exit code 3' },
    job: '42',
    host: 'node7',
    cpus: 8,
    exitCode: 3,
    usage: { wallMs: 1500, cpuMs: 0, peakMemoryMb: 12 },
  });

  expect(row).toEqual({
    timestamp: '2027-01-02T03:04:05.000000Z',
    level: 'ERROR',
    event: 'node.failed',
    analysis_node_id: 'uid:1:align[S01_1]',
    node_id: 'align[S01_1]',
    node_name: 'align',
    status: 'failed',
    sample_id: 'S01_1',
    script_id: 'abc123',
    rerun_reason: '',
    error: 'exit code 3',
    try: '2',
    job_id: '42',
    host: 'node7',
    cpus: '8',
    exit_code: '3',
    observed_at: '2027-01-02T03:04:04.999999Z',
    name: '',
    value: '',
    wall_ms: '1500',
    cpu_ms: '0',
    peak_memory_mb: '12',
  });
});

test('bookkeeping takes its microsecond but gives no row', () => {
  const rows = rowsOf(
    { type: 'operator.hold', who: 'ops', reason: 'disk full' },
    { type: 'site.heard', batch: 1 },
    { type: 'run.end', status: 'finished', errors: 0 },
  );

  expect(rows).toMatchObject([
    { timestamp: '2027-01-02T03:04:05.000000Z', event: 'operator.hold', node_id: '', name: 'ops', value: 'disk full' },
    { timestamp: '2027-01-02T03:04:05.000002Z', event: 'run.end', status: 'finished', value: '0' },
  ]);
});

test('no text can split a cell or a row', () => {
  const text = fc.string({ unit: fc.constantFrom('\t', '\r', '\n', '"', '\\', 'a', ' ', 'é') });
  const flat = (value: string) => value.replace(/[\t\r\n]/g, ' ');
  fc.assert(
    fc.property(text, text, (name, label) => {
      const line = renderRows(commitOf([{ type: 'node.label', node: 'a', name, text: label }]));
      expect(line.split('\t')).toHaveLength(TRACE_COLUMNS.length);
      expect(rowsOf({ type: 'node.label', node: 'a', name, text: label })).toMatchObject([
        { name: flat(name), value: flat(label) },
      ]);
    }),
    { seed: 1 },
  );
});

test('timestamps have six decimals, and sort as the times do', () => {
  fc.assert(
    fc.property(fc.integer({ min: 0, max: 4e15 }), (timeUs) => {
      const text = formatTimestamp(timeUs);
      expect(text).toMatch(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z$/);
      expect(Date.parse(text)).toBe(Math.floor(timeUs / 1000));
      expect(text < formatTimestamp(timeUs + 1)).toBe(true);
    }),
    { seed: 1 },
  );
});
