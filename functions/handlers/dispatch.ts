import { EventBridgeClient } from '@aws-sdk/client-eventbridge';
import { SendMessageCommand } from '@aws-sdk/client-sqs';
import type { DynamoDBStreamEvent } from 'aws-lambda';
import { describeError } from '../../shared/aws/errors.ts';
import { openCommit } from '../../shared/aws/log.ts';
import { awsNotifier } from '../../shared/aws/notifier.ts';
import { clientSettings } from '../../shared/aws/settings.ts';
import { dispatch } from '../../shared/services/dispatch.ts';
import { commitsByRun, type StreamCommit } from '../stream.ts';
import { bucket, deployment, ports, post, topic } from '../wiring.ts';

const notifier = awsNotifier(topic, new EventBridgeClient(clientSettings()), deployment.stack);

export async function handler(event: DynamoDBStreamEvent): Promise<void> {
  await Promise.all(
    Array.from(commitsByRun(event.Records).values(), async (commits) => {
      for (const commit of commits) await dispatchOrSetAside(commit);
    }),
  );
}

/**
 * To throw would hold up every run on the shard. The next sweep makes good an order that was not sent, and reports
 * the dead letter.
 */
async function dispatchOrSetAside({ runId, sequence, envelope }: StreamCommit): Promise<void> {
  try {
    await dispatch({ sites: ports.sites, notifier }, await openCommit(bucket, envelope));
  } catch (error) {
    const MessageBody = JSON.stringify({ run: runId, sequence, notDispatched: describeError(error) });
    console.error(MessageBody, error);
    await post.sqs.send(new SendMessageCommand({ QueueUrl: deployment.DeadLetterQueue, MessageBody }));
  }
}
