import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { RunEvent } from '../../shared/run/events.ts';
import { TRACE_HEADER } from '../../shared/trace/schema.ts';
import { createStampClock } from '../../shared/views/ecflow/clock.ts';
import { createEcflowReader } from '../../shared/views/ecflow/read.ts';
import { createEcflowWriter } from '../../shared/views/ecflow/write.ts';
import { parseTrace } from '../support/workspace.ts';
import { commitOf } from './support.ts';

const MSG = 'MSG:[13:25:26 14.5.2020] ';
const LOG = 'LOG:[13:25:26 14.5.2020]  ';

function read(lines: string[], offsetMinutes?: number) {
  const reader = createEcflowReader(createStampClock(offsetMinutes));
  const rows = parseTrace(TRACE_HEADER + lines.map(reader.read).join('') + reader.end());
  return { rows, others: reader.counts.others };
}

test.each([
  [`${MSG}chd:init /s/f/t`, { event: 'node.running', status: 'running', node_name: 't', name: 'init' }],
  [`${MSG}chd:complete /s/f/t`, { event: 'node.completed', status: 'done', name: 'complete' }],
  [`${MSG}chd:abort /s/f/t  no space on /tmp`, { event: 'node.failed', level: 'ERROR', error: 'no space on /tmp' }],
  [`${MSG}chd:abort /s/f/t  `, { event: 'node.failed', error: '' }],
  [`${MSG}chd:event ready /s/f/t`, { event: 'node.event', name: 'ready', value: 'set' }],
  [`${MSG}chd:event 0 /s/f/t`, { event: 'node.event', name: '0', value: 'set' }],
  [`${MSG}chd:event ready 1 /s/f/t`, { event: 'node.event', name: 'ready', value: 'set' }],
  [`${MSG}chd:event 1 0 /s/f/t`, { event: 'node.event', name: '1', value: 'clear' }],
  [`${MSG}chd:meter hour -1 /s/f/t`, { event: 'node.meter', name: 'hour', value: '-1' }],
  [`${MSG}chd:label note 'it's "odd" ' /x y' /s/f/t`, { event: 'node.label', value: `it's "odd" ' /x y` }],
  [`${MSG}chd:label note '' /s/f/t`, { event: 'node.label', name: 'note', value: '' }],
  [`${MSG}chd:label note '${MSG}chd:init /a' /s/f/t`, { event: 'node.label', value: `${MSG}chd:init /a` }],
  [`${LOG}queued: /s/f/t`, { event: 'node.reset', status: 'pending' }],
  [`${LOG}submitted: /s/f/t job_size:431`, { event: 'node.submit', status: 'submitted' }],
  [`${LOG}aborted: /s/f/t try-no: 2 reason: trap 15`, { event: 'node.failed', try: '2', error: 'trap 15' }],
  ['MSG:[03:05:06 04.05.2020] chd:init /s/f/t', { timestamp: '2020-05-04T03:05:06.000000Z' }],
  [`\ufeff${MSG}chd:init /s/f/t \r`, { event: 'node.running' }],
])('%s', (line, row) => {
  expect(read([line])).toMatchObject({ rows: [{ node_id: '/s/f/t', ...row }], others: 0 });
});

test('a command and the change of state that it causes count as one failure', () => {
  const { rows } = read([`${MSG}chd:abort /s/t  trap`, `${LOG}aborted: /s/t try-no: 1 reason: trap`]);

  expect(rows).toMatchObject([
    { timestamp: '2020-05-14T13:25:26.000000Z', event: 'node.child', name: 'abort', value: 'trap' },
    { timestamp: '2020-05-14T13:25:26.000001Z', event: 'node.failed', try: '1', error: 'trap' },
  ]);
});

test('the lines of one label become one row', () => {
  expect(read([`${MSG}chd:label note 'one`, MSG, `${MSG}three' /s/t`])).toMatchObject({
    rows: [{ value: 'one  three' }],
    others: 0,
  });
});

test('a label that was cut short takes nothing with it', () => {
  expect(read([`${MSG}chd:label note 'one`, `${MSG}chd:init /s/t`])).toMatchObject({
    rows: [{ event: 'node.running' }],
    others: 1,
  });
});

test('two records on one line are both read', () => {
  const { rows } = read([`${LOG}submitted: /s/t job_size:98${MSG}chd:init /s/u`]);

  expect(rows.map((row) => row.node_id)).toEqual(['/s/t', '/s/u']);
});

test('other lines, and dates that no calendar has, are counted and passed over', () => {
  const lines = ['A title', '', `${MSG}--ping :ops`, `${MSG}constructor: /s`, 'MSG:[13:25:26 31.2.2020] chd:init /s/t'];

  expect(read(lines)).toEqual({ rows: [], others: 4 });
});

test("a server's local time becomes UTC", () => {
  expect(read([`${MSG}chd:init /s/t`], 8 * 60).rows[0]?.timestamp).toBe('2020-05-14T05:25:26.000000Z');
});

test("a server's start gives its time zone", () => {
  const lines = [`${MSG}Started at 2020-May-14 16:55:25 universal time`, `${MSG}chd:init /s/t`];

  expect(read(lines).rows[0]?.timestamp).toBe('2020-05-14T16:55:26.000000Z');
});

const fragment = fc.constantFrom(
  MSG,
  LOG,
  'chd:label n ',
  'chd:abort ',
  'chd:init ',
  'aborted: ',
  '/s/t',
  "'",
  ' ',
  '[',
  ']',
  '\t',
  'MSG:[1:00:00 1',
  'x',
);

test('whatever comes before it, a good record is read', () => {
  fc.assert(
    fc.property(fc.array(fc.string({ unit: fragment })), (noise) => {
      const { rows } = read([...noise, `${MSG}chd:meter hour 12 /s/last`]);
      expect(rows.at(-1)).toMatchObject({ event: 'node.meter', node_id: '/s/last', value: '12' });
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('signals come back from an exported log as they were sent', () => {
  const text = fc.oneof(fc.string(), fc.string({ unit: fragment }));
  const base = {
    node: fc.constantFrom('model', 'post[012]', 'post[a b]'),
    line: fc.constant(1),
    name: fc.stringMatching(/^\w{1,6}$/),
  };
  const signal = fc.oneof(
    fc.record({ ...base, type: fc.constant('node.event' as const), set: fc.boolean() }),
    fc.record({ ...base, type: fc.constant('node.meter' as const), value: fc.integer() }),
    fc.record({ ...base, type: fc.constant('node.label' as const), text }),
  );
  const cellOf = (event: RunEvent) => {
    if (event.type === 'node.event') return event.set ? 'set' : 'clear';
    return event.type === 'node.label' ? event.text.replaceAll('\t', ' ') : String('value' in event && event.value);
  };
  fc.assert(
    fc.property(fc.array(signal), (events) => {
      const { rows } = read(createEcflowWriter()(commitOf(events)).split('\n'));
      expect(rows).toMatchObject(
        events.map((event) => ({
          event: event.type,
          node_id: `/suite/${event.node}`,
          name: event.name,
          value: cellOf(event),
        })),
      );
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a label cannot forge a record in an exported log', () => {
  const text = `x' /suite/a\n${MSG}chd:complete /suite/a`;
  const log = createEcflowWriter()(commitOf([{ type: 'node.label', node: 'a', line: 1, name: 'n', text }]));

  expect(read(log.split('\n')).rows.map((row) => row.event)).toEqual(['node.label']);
});
