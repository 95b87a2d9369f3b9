import { randomUUID } from 'node:crypto';
import { SendMessageCommand, type SQSClient } from '@aws-sdk/client-sqs';
import type { Sites } from '../services/ports.ts';
import type { Bucket } from './bucket.ts';
import { type Deployment, type Resources, sitesOf } from './deployment.ts';
import { seal, unseal } from './envelope.ts';
import { type Direction, folders, queueUrl } from './names.ts';

export interface Post {
  deployment: Deployment<Resources>;
  sqs: SQSClient;
  bucket: Bucket;
}

/** One direction between the cloud and one site. */
export interface Channel {
  url: string;
  /** Messages of one group arrive in the order that they were sent. */
  send(group: string, message: unknown): Promise<void>;
  open(body: string): Promise<unknown>;
}

export function channel({ deployment, sqs, bucket }: Post, site: string, direction: Direction): Channel {
  const url = queueUrl(deployment, site, direction);
  const folder = folders.site(site, direction);
  return {
    url,
    async send(group, message) {
      const MessageBody = JSON.stringify(await seal(bucket, folder, message));
      await sqs.send(
        new SendMessageCommand({
          QueueUrl: url,
          MessageBody,
          MessageGroupId: group,
          // The SDK's own retries are dropped, while a message that is sent again on purpose is not.
          MessageDeduplicationId: randomUUID(),
        }),
      );
    },
    open: async (body) => unseal(bucket, folder, JSON.parse(body)),
  };
}

export function sqsSites(post: Post): Sites {
  return {
    async send(site, message) {
      // A site that has been removed has no queue, and its ended runs must still be swept to their rest.
      if (!sitesOf(post.deployment).includes(site)) return;
      await channel(post, site, 'orders').send(message.kind === 'question' ? message.id : message.run.uid, message);
    },
  };
}
