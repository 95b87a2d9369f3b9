import { ChangeMessageVisibilityCommand } from '@aws-sdk/client-sqs';
import type { SQSBatchResponse, SQSEvent, SQSRecord } from 'aws-lambda';
import { queueUrl, siteOfQueue } from '../../shared/aws/names.ts';
import { channel } from '../../shared/aws/queues.ts';
import { heartbeats } from '../../shared/aws/run-index.ts';
import { takeReports } from '../reports.ts';
import { advance, deployment, indexTable, post } from '../wiring.ts';

export async function handler(event: SQSEvent): Promise<SQSBatchResponse> {
  const failed = await takeReports(event.Records, {
    open: (site, body) => channel(post, site, 'reports').open(body),
    hear: (runId, site, messages) => advance(runId, { kind: 'site', site, messages }),
    beat: (health) => heartbeats(indexTable).put(health.site, health, health.heardUs),
  });
  await Promise.allSettled(failed.map(retrySoon));
  return { batchItemFailures: failed.map((record) => ({ itemIdentifier: record.messageId })) };
}

/** A message that waits holds up its run, so it comes back after 1, 2, 4... seconds, not after the queue's minutes. */
function retrySoon(record: SQSRecord): Promise<unknown> {
  return post.sqs.send(
    new ChangeMessageVisibilityCommand({
      QueueUrl: queueUrl(deployment, siteOfQueue(record.eventSourceARN), 'reports'),
      ReceiptHandle: record.receiptHandle,
      VisibilityTimeout: 2 ** (Number(record.attributes.ApproximateReceiveCount) - 1),
    }),
  );
}
