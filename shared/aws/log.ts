import { randomBytes } from 'node:crypto';
import { PutItemCommand } from '@aws-sdk/client-dynamodb';
import { type Commit, hasEnded } from '../run/events.ts';
import { needsDispatch } from '../services/dispatch.ts';
import type { EventLog, LogReader } from '../services/ports.ts';
import type { Bucket } from './bucket.ts';
import { seal, unseal } from './envelope.ts';
import { folders } from './names.ts';
import { conditionally, type Item, queryPages, type Table } from './table.ts';

/** A page of the table can point to thousands of large commits. This many are fetched and held at once. */
const OBJECTS_AT_ONCE = 8;

/** One item for each commit. `dispatch` and `ended` are there for the stream's filters. */
export function dynamoLog(table: Table, bucket: Bucket): EventLog {
  return {
    ...dynamoLogReader(table, bucket),
    async append(commit) {
      const envelope = await seal(bucket, folders.commits, commit);
      const writer = randomBytes(12).toString('base64');
      const item: Item = {
        run: { S: commit.summary.run.id },
        sequence: { N: String(commit.sequence) },
        writer: { S: writer },
        ...('gzip' in envelope
          ? { gzip: { B: Buffer.from(envelope.gzip, 'base64') } }
          : { digest: { S: envelope.digest }, summary: { S: JSON.stringify(commit.summary) } }),
        ...(needsDispatch(commit) && { dispatch: { S: 'yes' } }),
        ...(hasEnded(commit.summary.status) && { ended: { S: 'yes' } }),
      };
      const refusal = await conditionally(
        table.dynamo.send(
          new PutItemCommand({
            TableName: table.name,
            Item: item,
            ConditionExpression: 'attribute_not_exists(writer)',
            ReturnValuesOnConditionCheckFailure: 'ALL_OLD',
          }),
        ),
      );
      // When a reply is lost, the SDK's retry runs into its own first write.
      return !refusal || refusal.Item?.writer?.S === writer ? 'appended' : 'conflict';
    },
  };
}

export function dynamoLogReader(table: Table, bucket: Bucket): LogReader {
  const open = (item: Item) =>
    openCommit(bucket, { gzip: item.gzip?.B && Buffer.from(item.gzip.B).toString('base64'), digest: item.digest?.S });
  return {
    async *read(runId, after) {
      let expected = after + 1;
      for await (const page of queryPages(table, commitsAfter(runId, after))) {
        for (const item of page) {
          if (Number(item.sequence?.N) !== expected) throw new Error(`the log of ${runId} lacks commit ${expected}`);
          expected += 1;
        }
        for (const items of inPortions(page)) yield await Promise.all(items.map(open));
      }
    },
    async last(runId) {
      for await (const [item] of queryPages(table, { ...commitsAfter(runId, 0), ScanIndexForward: false, Limit: 1 })) {
        if (!item) continue;
        const summary = item.summary?.S ? JSON.parse(item.summary.S) : (await open(item)).summary;
        return { sequence: Number(item.sequence?.N), summary };
      }
    },
  };
}

export function openCommit(bucket: Bucket, envelope: { gzip?: string; digest?: string }): Promise<Commit> {
  return unseal(bucket, folders.commits, envelope) as Promise<Commit>;
}

function commitsAfter(runId: string, after: number) {
  return {
    KeyConditionExpression: '#run = :run AND #sequence > :after',
    ExpressionAttributeNames: { '#run': 'run', '#sequence': 'sequence' },
    ExpressionAttributeValues: { ':run': { S: runId }, ':after': { N: String(after) } },
  };
}

function* inPortions(page: Item[]): Iterable<Item[]> {
  let start = 0;
  let objects = 0;
  for (const [index, item] of page.entries()) {
    if (item.digest) objects += 1;
    if (objects < OBJECTS_AT_ONCE && index < page.length - 1) continue;
    yield page.slice(start, index + 1);
    start = index + 1;
    objects = 0;
  }
}
