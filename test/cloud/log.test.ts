import { randomBytes } from 'node:crypto';
import { CreateTableCommand, DeleteItemCommand, DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { CreateBucketCommand, S3Client } from '@aws-sdk/client-s3';
import { afterAll, afterEach, expect, test } from 'vitest';
import { dynamoLog } from '../../shared/aws/log.ts';
import { dynamoIndex } from '../../shared/aws/run-index.ts';
import { clientSettings } from '../../shared/aws/settings.ts';
import { type Commit, FORMAT, type Summary } from '../../shared/run/events.ts';
import { startMiniStack } from '../emulators/ministack.ts';
import { type Fate, openLine } from './line.ts';

const emulator = await startMiniStack();
const line = await openLine(() => emulator.env.AWS_ENDPOINT_URL ?? '');
Object.assign(process.env, emulator.env, { AWS_ENDPOINT_URL: line.url });
afterEach(() => void Object.assign(line, { fate: () => 'pass' }));
afterAll(() => Promise.all([line.close(), emulator.stop()]));

const dynamo = new DynamoDBClient(clientSettings());
const bucket = { s3: new S3Client(clientSettings()), name: 'bucket' };
await bucket.s3.send(new CreateBucketCommand({ Bucket: bucket.name }));
const log = dynamoLog(await createTable('events', 'run', 'sequence', 'N'), bucket);
const index = dynamoIndex(await createTable('index', 'kind', 'name', 'S'));

async function createTable(name: string, partition: string, sort: string, sortType: 'N' | 'S') {
  await dynamo.send(
    new CreateTableCommand({
      TableName: name,
      BillingMode: 'PAY_PER_REQUEST',
      AttributeDefinitions: [
        { AttributeName: partition, AttributeType: 'S' },
        { AttributeName: sort, AttributeType: sortType },
      ],
      KeySchema: [
        { AttributeName: partition, KeyType: 'HASH' },
        { AttributeName: sort, KeyType: 'RANGE' },
      ],
    }),
  );
  return { dynamo, name };
}

function summaryOf(id: string, orders: number): Summary {
  const attempt = { attempt: 1, attemptSequence: 1, startedUs: 1, status: 'running' } as const;
  return {
    run: { id, uid: id },
    site: 'hpc',
    workflow: 'w',
    ...attempt,
    counts: {},
    orders,
    heard: { session: 0, batch: 0 },
  };
}

/** Random bytes do not shrink, so they set the commit's size. */
function commitOf(runId: string, sequence: number, bytes = 10): Commit {
  const text = randomBytes(bytes).toString('base64');
  const events = [{ type: 'text.send' as const, id: 'text', text }];
  return { format: FORMAT, sequence, atUs: sequence, events, summary: summaryOf(runId, sequence) };
}

async function pagesOf(runId: string, after = 0): Promise<Commit[][]> {
  const pages = [];
  for await (const page of log.read(runId, after)) pages.push(page);
  return pages;
}

function nextPuts(...fates: Fate[]): void {
  line.fate = ({ action }) => (action === 'PutItem' && fates.shift()) || 'pass';
}

test('of writers that race for a sequence number, one wins, and its commit is the one stored', async () => {
  const rivals = Array.from({ length: 8 }, () => commitOf('race', 1));
  const outcomes = await Promise.all(rivals.map(log.append));
  expect((await pagesOf('race')).flat()).toEqual(rivals.filter((_, index) => outcomes[index] === 'appended'));
});

test("a put whose reply was lost is not taken for another's, but the same commit from another writer is", async () => {
  const commit = commitOf('lost', 1);
  nextPuts('lose-reply');
  expect(await log.append(commit)).toBe('appended');
  expect(await log.append(commit)).toBe('conflict');
});

test('brief throttling is ridden out, and lasting throttling is an error, not a conflict', {}, async () => {
  const throttled = { error: 'ProvisionedThroughputExceededException' };
  nextPuts(throttled, throttled);
  expect(await log.append(commitOf('throttled', 1))).toBe('appended');
  line.fate = () => throttled;
  const impatient = new DynamoDBClient({ ...clientSettings(), maxAttempts: 1 });
  await expect(
    dynamoLog({ dynamo: impatient, name: 'events' }, bucket).append(commitOf('throttled', 2)),
  ).rejects.toMatchObject({ name: throttled.error });
});

test('a log of many pages, with commits too large for an item, reads back whole', async () => {
  const sizes = [...Array(30).fill(40_000), 500_000, ...Array(10).fill(50_000)];
  const commits = sizes.map((bytes, index) => commitOf('long', index + 1, bytes));
  for (const commit of commits) await log.append(commit);

  const pages = await pagesOf('long', 2);
  expect(pages.length).toBeGreaterThan(2);
  expect(pages.flat()).toEqual(commits.slice(2));
  expect(await log.last('long')).toEqual({ sequence: 41, summary: summaryOf('long', 41) });
  expect([await log.last('unknown'), await pagesOf('unknown')]).toEqual([undefined, []]);
});

test('a log with a commit missing is not read as a shorter one', async () => {
  for (const sequence of [1, 2, 3]) await log.append(commitOf('gap', sequence));
  await dynamo.send(new DeleteItemCommand({ TableName: 'events', Key: { run: { S: 'gap' }, sequence: { N: '2' } } }));
  await expect(pagesOf('gap')).rejects.toThrow('the log of gap lacks commit 2');
});

test('a late writer neither retires a run that was resumed nor puts back an old summary', async () => {
  await index.activate('run', 100);
  await index.activate('run', 200);
  await index.retire('run', 100);
  expect(await index.active()).toEqual([{ runId: 'run', activatedUs: 200 }]);
  await index.retire('run', 200);
  expect(await index.active()).toEqual([]);

  await index.record(summaryOf('run', 10), 10);
  await index.record(summaryOf('run', 9), 9);
  expect(await index.summaries()).toEqual([summaryOf('run', 10)]);
});
