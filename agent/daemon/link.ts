import { S3Client } from '@aws-sdk/client-s3';
import { DeleteMessageCommand, type Message, ReceiveMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { compress, expand, getBytes, putBytes } from '../../shared/aws/bucket.ts';
import type { SiteAnswer } from '../../shared/aws/calls.ts';
import type { Deployment, Resources } from '../../shared/aws/deployment.ts';
import { describeError, unlessStatus } from '../../shared/aws/errors.ts';
import type { Heartbeat } from '../../shared/aws/from-site.ts';
import { folders } from '../../shared/aws/names.ts';
import { onPremisesSettings } from '../../shared/aws/on-premises.ts';
import { channel } from '../../shared/aws/queues.ts';
import type { ToSite } from '../../shared/protocol/orders.ts';
import type { FromSite } from '../../shared/protocol/reports.ts';

/** The longest that SQS holds a receive open. */
export const LONG_POLL_SECONDS = 20;

/** All that an agent does in AWS. */
export interface Link {
  /** One poll. Gives the number of messages that it handed to `take`. */
  receive(waitSeconds: number, take: (message: ToSite) => void, signal?: AbortSignal): Promise<number>;
  send(message: FromSite | Heartbeat): Promise<void>;
  answer(id: string, answer: SiteAnswer): Promise<void>;
  /** The folders that the site has been served from. */
  readRoots(): Promise<string[]>;
  writeRoots(roots: string[]): Promise<void>;
}

export function openLink(deployment: Deployment<Resources>, site: string, warn: (message: string) => void): Link {
  const bucket = { s3: new S3Client(onPremisesSettings(60_000)), name: deployment.TraceBucket };
  const post = { deployment, bucket, sqs: new SQSClient(onPremisesSettings()) };
  // The caller must learn of every failed poll, since it may have carried a message off.
  const poller = new SQSClient({ ...onPremisesSettings((LONG_POLL_SECONDS + 5) * 1000), maxAttempts: 1 });
  const [orders, reports] = [channel(post, site, 'orders'), channel(post, site, 'reports')];
  const rootsKey = `${folders.siteNotes(site)}roots`;
  return {
    async receive(WaitTimeSeconds, take, abortSignal) {
      const poll = new ReceiveMessageCommand({ QueueUrl: orders.url, MaxNumberOfMessages: 10, WaitTimeSeconds });
      const { Messages = [] } = await poller.send(poll, { abortSignal });
      const taken: Message[] = [];
      for (const message of Messages) {
        try {
          take((await orders.open(message.Body ?? '')) as ToSite);
          taken.push(message);
        } catch (error) {
          warn(`Cannot use a message: ${describeError(error)}. It will come again, and at last be a dead letter.`);
        }
      }
      await Promise.all(
        taken.map(({ ReceiptHandle }) =>
          post.sqs.send(new DeleteMessageCommand({ QueueUrl: orders.url, ReceiptHandle })),
        ),
      );
      return taken.length;
    },
    send: (message) => reports.send(message.kind === 'heartbeat' ? 'heartbeat' : message.run.uid, message),
    answer: (id, answer) => putBytes(bucket, folders.site(site, 'answers') + id, compress(answer)),
    async readRoots() {
      // To a site, which may not list the bucket, S3 says "denied" for an object that is not there.
      const bytes = await unlessStatus([403], getBytes(bucket, rootsKey));
      return bytes ? (expand(bytes) as string[]) : [];
    },
    writeRoots: (roots) => putBytes(bucket, rootsKey, compress(roots)),
  };
}
