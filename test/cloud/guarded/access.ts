import { DynamoDBClient, PutItemCommand, ScanCommand } from '@aws-sdk/client-dynamodb';
import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { GetObjectCommand, ListObjectsV2Command, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { GetQueueAttributesCommand, ReceiveMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { expect } from 'vitest';
import { openLink } from '../../../agent/daemon/link.ts';
import { invoker } from '../../../cli/cloud/invoke.ts';
import { putBytes } from '../../../shared/aws/bucket.ts';
import { folders, queueUrl } from '../../../shared/aws/names.ts';
import { channel } from '../../../shared/aws/queues.ts';
import type { ToSite } from '../../../shared/protocol/orders.ts';
import { eventually } from '../../support/workspace.ts';
import { admin, readerKeys, succeeds, takeSite, test } from './stack.ts';

const { deployment, bucket, log } = admin;

test("a site is denied the tables, the functions, and another site's queues and objects", async ({ site }) => {
  const { AWS_ACCESS_KEY_ID: accessKeyId = '', AWS_SECRET_ACCESS_KEY: secretAccessKey = '' } = site.login.env;
  const settings = { credentials: { accessKeyId, secretAccessKey } };
  const [dynamo, sqs, s3] = [new DynamoDBClient(settings), new SQSClient(settings), new S3Client(settings)];
  const post = { deployment, sqs, bucket };
  const other = takeSite();
  const objects = [`${folders.site(other, 'orders')}x`, `${folders.runs}x`, `${folders.commits}x`];
  for (const key of objects) await putBytes(bucket, key, Buffer.from('private'));

  const attempts = await Promise.allSettled([
    dynamo.send(new ScanCommand({ TableName: deployment.EventTable })),
    dynamo.send(new ScanCommand({ TableName: deployment.IndexTable })),
    dynamo.send(
      new PutItemCommand({ TableName: deployment.EventTable, Item: { run: { S: 'x' }, sequence: { N: '1' } } }),
    ),
    new LambdaClient(settings).send(new InvokeCommand({ FunctionName: deployment.ControlFunction })),
    sqs.send(new ReceiveMessageCommand({ QueueUrl: queueUrl(deployment, other, 'orders') })),
    channel(post, other, 'reports').send('group', {}),
    channel(post, site.name, 'orders').send('group', {}),
    s3.send(new ListObjectsV2Command({ Bucket: bucket.name })),
    s3.send(new PutObjectCommand({ Bucket: bucket.name, Key: `${folders.site(other, 'reports')}x`, Body: 'forged' })),
    ...objects.map((Key) => s3.send(new GetObjectCommand({ Bucket: bucket.name, Key }))),
  ]);
  const outcomes = attempts.map((attempt) => (attempt.status === 'rejected' ? attempt.reason.name : 'allowed'));
  expect(outcomes).toEqual(attempts.map(() => expect.stringContaining('AccessDenied')));
});

test("a site that speaks of another's run changes nothing, and learns nothing of it", async ({ workspace }) => {
  workspace.workflow('tasks: { only: { run: echo private } }');
  await succeeds(workspace.run('--detach'));
  const before = await log.last(workspace.id);
  const run = before?.summary.run ?? expect.fail('no run');
  const stranger = takeSite();
  const link = openLink(deployment, stranger, expect.fail);

  await link.send({ kind: 'hello', run, nonce: 'nonce', host: 'stranger' });
  await link.send({ kind: 'batch', run, session: 0, number: 1, reports: [{ kind: 'ended', launch: 1, atUs: 1 }] });
  const AttributeNames = ['ApproximateNumberOfMessages', 'ApproximateNumberOfMessagesNotVisible'] as const;
  const look = { QueueUrl: queueUrl(deployment, stranger, 'reports'), AttributeNames: [...AttributeNames] };
  await eventually(async () => {
    const { Attributes = {} } = await new SQSClient().send(new GetQueueAttributesCommand(look));
    expect(Object.values(Attributes)).toEqual(['0', '0']);
  });

  const told: ToSite[] = [];
  await link.receive(0, (message) => told.push(message));
  expect(JSON.stringify(told)).not.toContain('private');
  expect(await log.last(workspace.id)).toEqual(before);
});

test("a reader sees a run and its tasks' output, but cannot steer it or see other files", async ({
  site,
  workspace,
}) => {
  site.agent();
  workspace.workflow('tasks: { greet: { run: echo hello from afar } }');
  await succeeds(workspace.run());

  workspace.env = readerKeys;
  expect(await workspace.output('ls')).toContain(workspace.id);
  expect(await workspace.output('logs', workspace.id, 'greet')).toContain('hello from afar');
  expect((await workspace.trace()).at(-1)?.event).toBe('run.end');
  expect(await workspace.headwater('rerun', workspace.id, 'greet')).toMatchObject({
    failed: true,
    stderr: expect.stringMatching(/not authorized|denied/i),
  });
  const question = { kind: 'look' as const, look: { workdir: '.', sheets: [{ path: 'samples.csv' }], paths: [] } };
  await expect(
    invoker(bucket, deployment.LogsFunction, 30)({ kind: 'question', site: site.name, id: 'id', question }),
  ).rejects.toThrow('this function does not serve that question');
});
