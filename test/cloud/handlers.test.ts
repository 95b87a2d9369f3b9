import type { DynamoDBRecord, SQSRecord } from 'aws-lambda';
import { describe, expect, test, vi } from 'vitest';
import { type Alarm, soundAlarms, type Trouble } from '../../functions/alarms.ts';
import { parseCall } from '../../functions/parse-call.ts';
import { type Hearer, takeReports } from '../../functions/reports.ts';
import { commitsByRun } from '../../functions/stream.ts';
import { parseFromSite } from '../../shared/aws/from-site.ts';
import type { Shelf } from '../../shared/aws/shelf.ts';

// The emulator never reorders a stream, throttles a table or moves its clock, so these get their events made up.

describe('reports', () => {
  const batch = (id: string, number: number) => ({
    kind: 'batch',
    run: { id, uid: id },
    session: 1,
    number,
    reports: [],
  });
  const record = (site: string, group: string, message: unknown) =>
    ({
      body: JSON.stringify(message),
      eventSourceARN: `arn:aws:sqs:us-east-1:000000000000:Lab_${site}_reports.fifo`,
      attributes: { MessageGroupId: group, SentTimestamp: '1700000000000' },
    }) as SQSRecord;
  const hearer = () =>
    ({ open: async (_site, body) => JSON.parse(body), hear: vi.fn<Hearer['hear']>(), beat: vi.fn() }) satisfies Hearer;

  test('a throttled run and an unreadable message come again with their groups, and no other run does', async () => {
    vi.spyOn(console, 'error').mockImplementation(() => {});
    const records = [
      record('hpc', 'throttled', batch('throttled', 1)),
      record('hpc', 'good', batch('good', 1)),
      record('hpc', 'garbled', { kind: 'batch' }),
      record('hpc', 'throttled', batch('throttled', 2)),
      record('hpc', 'good', batch('good', 2)),
      record('hpc', 'garbled', batch('garbled', 2)),
    ];
    const ports = hearer();
    ports.hear.mockImplementation(async (runId) => {
      if (runId === 'throttled') throw new Error('ThrottlingException');
    });

    expect(await takeReports(records, ports)).toEqual([records[0], records[3], records[2], records[5]]);
    expect(ports.hear).toHaveBeenCalledWith('good', 'hpc', [batch('good', 1), batch('good', 2)]);
    expect(ports.hear).toHaveBeenCalledTimes(2);
  });

  test("a heartbeat's site and time are the queue's, whatever it says", async () => {
    const ports = hearer();
    const beat = { kind: 'heartbeat', host: 'login1', executor: 'sge', site: 'hpc', heardUs: 9e15 };
    await takeReports([record('annex-2', 'heartbeat', beat)], ports);
    expect(ports.beat).toHaveBeenCalledWith({ site: 'annex-2', host: 'login1', executor: 'sge', heardUs: 1.7e15 });
  });

  test('a report keeps a file called __proto__, loses fields that it should not have, and is refused if malformed', () => {
    const inputs = JSON.parse('{"__proto__": "1 byte"}');
    const ended = { kind: 'ended', launch: 1, atUs: 1, inputs };
    const parse = (report: object) => parseFromSite({ ...batch('run', 1), reports: [report] });
    expect(JSON.stringify(parse({ ...ended, node: 'another' }))).toContain(
      '[{"launch":1,"atUs":1,"kind":"ended","inputs":{"__proto__":"1 byte"}}]',
    );
    expect(() => parse({ ...ended, launch: '1' })).toThrow('at reports.0.launch');
  });
});

test('a question cannot name a path outside the spool', () => {
  const question = { kind: 'output', uid: '../../home', reads: [] };
  expect(() => parseCall({ kind: 'question', site: 'hpc', id: 'a', question })).toThrow('at question.uid');
});

test("a stream's records are put in each run's order", () => {
  const records = ['b 10', 'a 2', 'b 9', 'a 1']
    .map((text) => text.split(' '))
    .map(([S, N]) => ({ dynamodb: { NewImage: { run: { S }, sequence: { N } } } }) as DynamoDBRecord);
  const runs = [...commitsByRun(records)].map(([runId, commits]) => [runId, commits.map(({ sequence }) => sequence)]);
  expect(Object.fromEntries(runs)).toEqual({ a: [1, 2], b: [9, 10] });
});

test('a trouble is told once it has lasted, only once, and again when it is over; a passing one never', async () => {
  const stored = new Map<string, Alarm>();
  const alarms: Shelf<Alarm> = {
    all: async () => [...stored.values()],
    put: async (name, alarm) => void stored.set(name, alarm),
    remove: async (name) => void stored.delete(name),
  };
  const trouble = (key: string): Trouble => ({ key, on: 'stuck', patienceUs: 2, subject: key, text: '' });
  const told: string[] = [];
  for (const [nowUs, keys] of [['lasting', 'passing'], ['lasting'], ['lasting'], ['lasting'], [], []].entries()) {
    await soundAlarms(
      { alarms, tell: async (subject) => void told.push(`${nowUs} ${subject}`) },
      keys.map(trouble),
      nowUs,
    );
  }
  expect(told).toEqual(['2 lasting', '4 Resolved: lasting']);
  expect(stored.size).toBe(0);
});
