import { PutItemCommand } from '@aws-sdk/client-dynamodb';
import { EventBridgeClient, PutRuleCommand, PutTargetsCommand } from '@aws-sdk/client-eventbridge';
import { SNSClient, SubscribeCommand } from '@aws-sdk/client-sns';
import { CreateQueueCommand, ReceiveMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { expect } from 'vitest';
import { dynamoIndex, heartbeats } from '../../../shared/aws/run-index.ts';
import { eventually } from '../../support/workspace.ts';
import { admin, succeeds, sweep, test } from './stack.ts';

const sqs = new SQSClient();
const arn = 'arn:aws:sqs:us-east-1:000000000000:subscriber';
const Statement = [{ Effect: 'Allow', Principal: '*', Action: 'sqs:SendMessage', Resource: arn }];
const Attributes = { Policy: JSON.stringify({ Version: '2012-10-17', Statement }), VisibilityTimeout: '3600' };
const { QueueUrl } = await sqs.send(new CreateQueueCommand({ QueueName: 'subscriber', Attributes }));
await new SNSClient().send(
  new SubscribeCommand({ TopicArn: admin.deployment.NoticeTopic, Protocol: 'sqs', Endpoint: arn }),
);
const bus = new EventBridgeClient();
await bus.send(new PutRuleCommand({ Name: 'all', EventPattern: '{"source": ["headwater"]}' }));
await bus.send(new PutTargetsCommand({ Rule: 'all', Targets: [{ Id: 'subscriber', Arn: arn }] }));

/** A topic's message as `subject: text`, and a bus's event as `type run`. */
export const heard: string[] = [];

export async function untilHeard(pattern: string, meanwhile = async () => {}): Promise<void> {
  await eventually(async () => {
    await meanwhile();
    const { Messages = [] } = await sqs.send(new ReceiveMessageCommand({ QueueUrl, MaxNumberOfMessages: 10 }));
    for (const body of Messages.map(({ Body = '' }) => JSON.parse(Body))) {
      heard.push(body.detail ? `${body['detail-type']} ${body.detail.run}` : `${body.Subject}: ${body.Message}`);
    }
    expect(heard).toContainEqual(expect.stringMatching(new RegExp(pattern, 's')));
  }, 1000);
}

test('a failure reaches the subscribers and the event bus', async ({ site, workspace }) => {
  site.agent();
  workspace.workflow('notify: [failed]\ntasks: { align: { run: exit 3 } }');
  expect((await workspace.run()).exitCode).toBe(1);

  await untilHeard(`^${workspace.id}: align failed: .*exit code 3`);
  await untilHeard(`^node.failed ${workspace.id}$`);
  await untilHeard(`^run.failed ${workspace.id}$`);
});

test('with the agent stopped, its silence and a missed deadline are told, and the run ends when it is back', async ({
  site,
  workspace,
}) => {
  const agent = site.agent();
  await eventually(async () =>
    expect((await heartbeats(admin.indexTable).all()).map((beat) => beat.site)).toContain(site.name),
  );
  agent.kill('SIGTERM');
  await agent;
  workspace.workflow('notify: [late]\ntasks: { forecast: { run: "true", deadline: 1s } }');
  await succeeds(workspace.run('--detach'));

  await untilHeard(`^${workspace.id}: forecast ran late`, sweep);
  await untilHeard(`^Guarded: the agent of ${site.name} is silent`, sweep);
  site.agent();
  await workspace.untilStatuses({ forecast: 'done' });
});

test('a run whose log is broken is told of as a dead letter, and stalls no other', async ({ site, workspace }) => {
  const Item = { run: { S: 'broken' }, sequence: { N: '1' }, gzip: { B: Buffer.from('not gzip') } };
  const marks = { dispatch: { S: 'yes' }, ended: { S: 'yes' } };
  await dynamoIndex(admin.indexTable).activate('broken', Date.now() * 1000);
  await admin.indexTable.dynamo.send(
    new PutItemCommand({ TableName: admin.deployment.EventTable, Item: { ...Item, ...marks } }),
  );

  site.agent();
  workspace.workflow('tasks: { first: { run: "true" }, second: { needs: [first], run: "true" } }');
  await succeeds(workspace.run());
  expect(await workspace.output('ls')).toContain(workspace.id);
  await untilHeard('^Guarded: messages could not be handled', sweep);
});
