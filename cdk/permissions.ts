import { Stack } from 'aws-cdk-lib';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { Topic } from 'aws-cdk-lib/aws-sns';
import { EVENT_SOURCE, folders } from '../shared/aws/names.ts';
import { allow, inFolders, listBucket } from './access.ts';
import type { HandlerName } from './handlers.ts';
import type { Queues } from './queues.ts';
import type { Storage } from './storage.ts';

export interface Parts {
  storage: Storage;
  queues: Queues;
  topic: Topic;
}

const READ_AND_WRITE = ['s3:GetObject', 's3:PutObject'];

/** What a function may do, besides writing its own logs and reading its event source. */
export function permissionsOf(name: HandlerName, parts: Parts): PolicyStatement[] {
  const { storage, queues, topic } = parts;
  const publish = allow(['sns:Publish'], [topic.topicArn]);
  switch (name) {
    case 'control':
      return [
        ...advancing(parts),
        inFolders(storage, ['s3:GetObject'], folders.requests),
        inFolders(storage, ['s3:PutObject'], folders.replies),
      ];
    case 'logs':
      return ordering(parts);
    case 'report':
      return [...advancing(parts), inFolders(storage, ['s3:GetObject'], folders.site('*', 'reports'))];
    case 'dispatch':
      return [...ordering(parts), inFolders(storage, ['s3:GetObject'], folders.commits), publish, putEvents(parts)];
    case 'compact':
      return [...readingLog(parts), writingTraces(parts), allow(['dynamodb:PutItem'], [storage.index.tableArn])];
    case 'trigger':
      return [...advancing(parts), inFolders(storage, ['s3:GetObject'], folders.workflows), publish];
    case 'push':
      return [
        inFolders(storage, ['s3:GetObject'], folders.requests),
        inFolders(storage, ['s3:PutObject'], folders.replies),
        inFolders(storage, READ_AND_WRITE, folders.workflows),
        listBucket(storage),
      ];
    case 'sweep':
      return [
        ...advancing(parts),
        writingTraces(parts),
        allow(['dynamodb:Query', 'dynamodb:DeleteItem'], [storage.index.tableArn]),
        allow(['sqs:GetQueueAttributes'], [queues.deadLetters.queueArn, queues.siteDeadLetters.queueArn]),
        publish,
      ];
  }
}

function readingLog({ storage }: Parts): PolicyStatement[] {
  return [
    allow(['dynamodb:Query'], [storage.events.tableArn]),
    inFolders(storage, ['s3:GetObject'], folders.commits),
    listBucket(storage),
  ];
}

function advancing(parts: Parts): PolicyStatement[] {
  const { storage } = parts;
  return [
    ...readingLog(parts),
    ...ordering(parts),
    allow(['dynamodb:PutItem'], [storage.events.tableArn, storage.index.tableArn]),
    inFolders(storage, ['s3:PutObject'], folders.commits),
    inFolders(storage, READ_AND_WRITE, folders.snapshots),
  ];
}

function ordering({ storage, queues }: Parts): PolicyStatement[] {
  const orders = queues.sites.map((site) => site.orders.queueArn);
  return [allow(['sqs:SendMessage'], orders), inFolders(storage, ['s3:PutObject'], folders.site('*', 'orders'))];
}

function writingTraces({ storage }: Parts): PolicyStatement {
  return inFolders(storage, [...READ_AND_WRITE, 's3:AbortMultipartUpload'], folders.runs);
}

function putEvents({ topic }: Parts): PolicyStatement {
  return new PolicyStatement({
    actions: ['events:PutEvents'],
    resources: [Stack.of(topic).formatArn({ service: 'events', resource: 'event-bus', resourceName: 'default' })],
    conditions: { 'ForAllValues:StringEquals': { 'events:source': EVENT_SOURCE } },
  });
}
