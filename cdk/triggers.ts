import { Aws, Stack, Validations } from 'aws-cdk-lib';
import { type IGrantable, ManagedPolicy, PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { SqsDestination } from 'aws-cdk-lib/aws-lambda-destinations';
import { Construct } from 'constructs';
import { READ_UPLOADS, rulePrefix, type TriggerSettings } from '../shared/aws/triggers/calls.ts';
import { allow } from './access.ts';
import type { Handlers } from './handlers.ts';
import type { Queues } from './queues.ts';

/**
 * Lets the push function make rules that call the trigger function, and grant access to the keys that they name.
 * Users get neither right. Gives the role that reads uploads.
 */
export function createTriggers(parent: Construct, handlers: Handlers, queues: Queues, buckets = ['*']): Role {
  const { push, trigger } = handlers;
  const scope = new Construct(parent, 'Triggers');
  const stack = Stack.of(scope);
  const arnOf = (resource: string) => stack.formatArn({ service: 'events', resource });
  const ownRules = `${rulePrefix(stack.stackName)}*`;
  const bucketArns = buckets.map((bucket) => `arn:${Aws.PARTITION}:s3:::${bucket}`);
  const role = createUploadRole(scope, trigger, bucketArns);

  trigger.addPermission('Rules', {
    principal: new ServicePrincipal('events.amazonaws.com'),
    sourceArn: arnOf(`rule/${ownRules}`),
  });
  // Lambda tries an event three times, and sweep tells of one that lands there.
  trigger.configureAsyncInvoke({ onFailure: new SqsDestination(queues.deadLetters) });

  // AWS judges these calls by the first name. MiniStack judges them by the others, which on AWS admit no more.
  const rules = [`rule/${ownRules}`, `rule/default/${ownRules}`, 'event-bus/default'].map(arnOf);
  const toTrigger = { 'ForAllValues:ArnEquals': { 'events:TargetArn': [trigger.functionArn] } };
  for (const statement of [
    allow(['events:PutRule', 'events:DeleteRule', 'events:RemoveTargets'], rules),
    new PolicyStatement({ actions: ['events:PutTargets'], resources: rules, conditions: toTrigger }),
    allow(['events:ListRules'], ['*']),
    allow(['iam:PutRolePolicy', 'iam:DeleteRolePolicy'], [role.roleArn]),
    allow(['s3:GetBucketNotification'], bucketArns),
  ]) {
    push.addToRolePolicy(statement);
  }

  const settings: TriggerSettings = { uploadRole: role.roleArn, triggerFunction: trigger.functionArn, buckets };
  push.addEnvironment('HEADWATER_TRIGGERS', stack.toJsonString(settings));
  trigger.addEnvironment('HEADWATER_TRIGGERS', stack.toJsonString({ uploadRole: settings.uploadRole }));
  return role;
}

/** It starts with no rights. Whatever policy it is given, its boundary lets it do no more than read objects. */
function createUploadRole(scope: Construct, reader: IGrantable, bucketArns: string[]): Role {
  const objects = bucketArns.map((arn) => `${arn}/*`);
  const throughS3 = { StringLike: { 'kms:ViaService': 's3.*.amazonaws.com' } };
  const permissionsBoundary = new ManagedPolicy(scope, 'Boundary', {
    description: 'Headwater: the most that a trigger may be granted',
    statements: [
      allow(READ_UPLOADS, objects),
      new PolicyStatement({ actions: ['kms:Decrypt'], resources: ['*'], conditions: throughS3 }),
    ],
  });
  Validations.of(permissionsBoundary).acknowledge({
    id: 'AwsSolutions-IAM5',
    reason: 'A boundary grants nothing. Each push grants the keys that its triggers name.',
  });
  const role = new Role(scope, 'UploadRole', { assumedBy: reader.grantPrincipal, permissionsBoundary });
  role.grantAssumeRole(reader.grantPrincipal);
  return role;
}
