import { randomBytes, randomUUID } from 'node:crypto';
import { CreateBucketCommand, S3Client } from '@aws-sdk/client-s3';
import { CreateQueueCommand, SQSClient } from '@aws-sdk/client-sqs';
import { beforeAll, describe, expect, test } from 'vitest';
import { openLink } from '../../agent/daemon/link.ts';
import { type Bucket, getBytes, putBytes } from '../../shared/aws/bucket.ts';
import type { Deployment } from '../../shared/aws/deployment.ts';
import { seal, unseal } from '../../shared/aws/envelope.ts';
import { folders, queueName } from '../../shared/aws/names.ts';
import { sqsSites } from '../../shared/aws/queues.ts';
import { clientSettings } from '../../shared/aws/settings.ts';
import { s3Traces, traceKey } from '../../shared/aws/traces.ts';
import type { ToSite } from '../../shared/protocol/orders.ts';
import { awsEnvironment } from '../emulators/server.ts';
import { available } from '../support/requires.ts';

const endpoint = process.env.HEADWATER_TEST_LOCALSTACK;
const noise = (bytes: number) => randomBytes(bytes / 2).toString('hex');

describe.runIf(available('LocalStack', Boolean(endpoint)))('on LocalStack', () => {
  let bucket: Bucket;
  let uploadedBytes = 0;
  const stored = async (runId: string, attempt?: number) =>
    Buffer.from((await getBytes(bucket, traceKey(runId, attempt))) ?? []).toString();

  beforeAll(async () => {
    Object.assign(process.env, awsEnvironment(endpoint ?? ''));
    bucket = { s3: new S3Client(clientSettings(60_000)), name: randomUUID() };
    bucket.s3.middlewareStack.add(
      (next) => (call) => {
        uploadedBytes += (call.input as { Body?: Buffer }).Body?.length ?? 0;
        return next(call);
      },
      { step: 'initialize' },
    );
    await bucket.s3.send(new CreateBucketCommand({ Bucket: bucket.name }));
  });

  test.each([
    ['small', 1000],
    ['large', 6 * 2 ** 20],
  ])('a %s trace grows, and a writer that is behind changes nothing', async (runId, bytes) => {
    const traces = s3Traces(bucket);
    const first = noise(bytes);
    expect(await traces.extend(runId, 1, { text: first, sequence: 3 })).toBe('written');
    const from = await traces.position(runId, 1);
    expect(await traces.extend(runId, 1, { text: 'é\n', sequence: 5 }, from)).toBe('written');

    expect(await traces.extend(runId, 1, { text: 'late\n', sequence: 4 }, from)).toBe('conflict');
    expect(await traces.extend(runId, 1, { text: 'anew\n', sequence: 1 })).toBe('conflict');
    expect(await traces.extend(runId, 1, { text: '', sequence: 6 }, await traces.position(runId, 1))).toBe('written');
    expect((await traces.position(runId, 1))?.sequence).toBe(6);
    expect((await stored(runId, 1)) === `${first}é\n`).toBe(true);
  });

  test('past the size of a part, only the new rows are uploaded', async () => {
    const traces = s3Traces(bucket);
    const texts = [5 * 2 ** 20, 100, 200, 300].map(noise);
    const uploads = [];
    for (const [sequence, text] of texts.entries()) {
      uploadedBytes = 0;
      await traces.extend('linear', 1, { text, sequence }, await traces.position('linear', 1));
      uploads.push(uploadedBytes);
    }
    expect(uploads).toEqual([5 * 2 ** 20, 5 * 2 ** 20 + 100, 200, 300]);
    expect((await stored('linear', 1)) === texts.join('')).toBe(true);
  });

  test("the run's own trace follows its attempts and never goes back", async () => {
    const traces = s3Traces(bucket);
    const runId = 'a run+é';
    await traces.extend(runId, 1, { text: 'first\n', sequence: 4 });
    await traces.publish(runId, 1);
    expect(await stored(runId)).toBe('first\n');
    await traces.extend(runId, 2, { text: 'second\n', sequence: 5 });
    await traces.publish(runId, 2);
    await traces.publish(runId, 1);
    expect(await stored(runId)).toBe('second\n');
  });

  test('an envelope reaches only an unaltered object in the folder that its reader names', async () => {
    const [mine, theirs] = [folders.site('mine', 'reports'), folders.site('theirs', 'reports')];
    const secret = noise(200_000);
    const { digest } = (await seal(bucket, theirs, secret)) as { digest: string };
    expect(await unseal(bucket, theirs, { digest })).toBe(secret);

    await expect(unseal(bucket, mine, { digest })).rejects.toThrow('is missing');
    await expect(unseal(bucket, mine, { digest: `../../theirs/reports/${digest}` })).rejects.toThrow('not a Headwater');
    await putBytes(bucket, theirs + digest, Buffer.from('other'));
    await expect(unseal(bucket, theirs, { digest })).rejects.toThrow('has been altered');
  });

  test('orders arrive in order: a repeat, one past the size of a message, and characters that SQS refuses', async () => {
    const sqs = new SQSClient(clientSettings());
    const stack = `S${noise(8)}`;
    const { QueueUrl } = await sqs.send(
      new CreateQueueCommand({ QueueName: queueName(stack, 'hpc', 'orders'), Attributes: { FifoQueue: 'true' } }),
    );
    const deployment = { stack, Sites: 'hpc', TraceBucket: bucket.name, DeadLetterQueue: QueueUrl } as Deployment;
    const orders = ['same', 'same', noise(4_000_000), '\0\x1b\uFFFE\uFFFF\uD800'].map(
      (text): ToSite => ({
        kind: 'order',
        run: { id: 'run', uid: 'uid' },
        number: 1,
        heard: { session: 1, batch: 0 },
        texts: { text },
      }),
    );
    for (const order of orders) await sqsSites({ deployment, sqs, bucket }).send('hpc', order);

    const link = openLink(deployment, 'hpc', expect.fail);
    const received: ToSite[] = [];
    while (received.length < orders.length) await link.receive(1, (message) => received.push(message));
    expect(received).toEqual(orders);
    expect(await link.receive(0, () => {})).toBe(0);
  });
});
