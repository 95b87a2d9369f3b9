import { Stack } from 'aws-cdk-lib';
import { ManagedPolicy, type PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { Construct } from 'constructs';
import { folders } from '../shared/aws/names.ts';
import { allow, grant, inFolders, listBucket } from './access.ts';
import type { Handlers } from './handlers.ts';
import type { SiteQueues } from './queues.ts';
import type { Storage } from './storage.ts';

/** Its own two queues and its own folders: no table, no function, and nothing of another site's. */
export function createSitePolicy({ name, scope, orders, reports }: SiteQueues, storage: Storage): ManagedPolicy {
  return createPolicy(scope, 'Policy', `Headwater: the agent of ${name}`, storage, [
    allow(['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:GetQueueAttributes'], [orders.queueArn]),
    allow(['sqs:SendMessage', 'sqs:GetQueueAttributes'], [reports.queueArn]),
    inFolders(storage, ['s3:GetObject'], folders.site(name, 'orders')),
    inFolders(storage, ['s3:GetObject', 's3:PutObject'], folders.siteNotes(name)),
    inFolders(storage, ['s3:PutObject'], folders.site(name, 'reports'), folders.site(name, 'answers')),
  ]);
}

export function createUserPolicies(scope: Construct, storage: Storage, { control, logs, compact, push }: Handlers) {
  const read = () => [
    allow(['dynamodb:Query'], [storage.events.tableArn, storage.index.tableArn]),
    listBucket(storage),
    inFolders(
      storage,
      ['s3:GetObject'],
      folders.runs,
      folders.commits,
      folders.snapshots,
      folders.workflows,
      folders.site('*', 'answers'),
    ),
    allow(['lambda:InvokeFunction'], [logs.functionArn]),
  ];
  return {
    reader: createPolicy(scope, 'ReaderPolicy', 'Headwater: look at runs', storage, read()),
    operator: createPolicy(scope, 'OperatorPolicy', 'Headwater: start and steer runs', storage, [
      ...read(),
      allow(['lambda:InvokeFunction'], [control.functionArn, compact.functionArn, push.functionArn]),
      inFolders(storage, ['s3:PutObject'], folders.requests),
      inFolders(storage, ['s3:GetObject'], folders.replies),
    ]),
  };
}

function createPolicy(
  scope: Construct,
  id: string,
  description: string,
  storage: Storage,
  statements: PolicyStatement[],
): ManagedPolicy {
  const policy = new ManagedPolicy(scope, id, { description });
  const stack = Stack.of(scope);
  const stackArn = stack.formatArn({
    service: 'cloudformation',
    resource: 'stack',
    resourceName: `${stack.stackName}/*`,
  });
  grant(policy, storage, [allow(['cloudformation:DescribeStacks'], [stackArn]), ...statements]);
  return policy;
}
