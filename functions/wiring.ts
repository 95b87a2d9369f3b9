import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { S3Client } from '@aws-sdk/client-s3';
import { SNSClient } from '@aws-sdk/client-sns';
import { SQSClient } from '@aws-sdk/client-sqs';
import type { HandlerSettings } from '../shared/aws/deployment.ts';
import { dynamoLog } from '../shared/aws/log.ts';
import { type Post, sqsSites } from '../shared/aws/queues.ts';
import { dynamoIndex } from '../shared/aws/run-index.ts';
import { clientSettings } from '../shared/aws/settings.ts';
import { s3Snapshots } from '../shared/aws/snapshots.ts';
import { s3Traces } from '../shared/aws/traces.ts';
import { systemClock } from '../shared/clock.ts';
import { createAdvance } from '../shared/services/advance.ts';

// The ports of one warm function. Its role decides which of them it can use.

export const deployment: HandlerSettings = JSON.parse(process.env.HEADWATER_SETTINGS ?? '');

const dynamo = new DynamoDBClient(clientSettings());
export const bucket = { s3: new S3Client(clientSettings(60_000)), name: deployment.TraceBucket };
export const indexTable = { dynamo, name: deployment.IndexTable };
export const post: Post = { deployment, sqs: new SQSClient(clientSettings()), bucket };
export const topic = { sns: new SNSClient(clientSettings()), arn: deployment.NoticeTopic };

export const ports = {
  log: dynamoLog({ dynamo, name: deployment.EventTable }, bucket),
  index: dynamoIndex(indexTable),
  snapshots: s3Snapshots(bucket),
  traces: s3Traces(bucket),
  sites: sqsSites(post),
  clock: systemClock,
};

export const advance = createAdvance(ports);
