import { fileURLToPath } from 'node:url';
import { Duration, Stack, Validations } from 'aws-cdk-lib';
import { Rule, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import { Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { DynamoEventSource, SqsDlq, SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import { Construct } from 'constructs';
import { timeoutSeconds } from '../shared/aws/calls.ts';
import type { HandlerSettings } from '../shared/aws/deployment.ts';
import { grant } from './access.ts';
import { type Parts, permissionsOf } from './permissions.ts';

export type HandlerName = keyof typeof timeoutSeconds;
export type Handlers = Record<HandlerName, lambda.Function>;

/** A whole processor, and room for the state of a run of 100,000 nodes. */
const MEMORY_MB = 2048;

export function createHandlers(scope: Construct, parts: Parts, settings: HandlerSettings): Handlers {
  const code = lambda.Code.fromAsset(fileURLToPath(new URL('../functions', import.meta.url)));
  const create = (name: HandlerName) => createHandler(new Construct(scope, name), name, code, parts, settings);
  const handlers: Handlers = {
    control: create('control'),
    logs: create('logs'),
    report: create('report'),
    dispatch: create('dispatch'),
    compact: create('compact'),
    sweep: create('sweep'),
    trigger: create('trigger'),
    push: create('push'),
  };
  for (const { reports } of parts.queues.sites) {
    handlers.report.addEventSource(new SqsEventSource(reports, { reportBatchItemFailures: true }));
  }
  // A stream serves two readers well, and no more.
  handlers.dispatch.addEventSource(commitsMarked('dispatch', parts));
  handlers.compact.addEventSource(commitsMarked('ended', parts));
  new Rule(scope, 'EveryMinute', {
    schedule: Schedule.rate(Duration.minutes(1)),
    targets: [new LambdaFunction(handlers.sweep, { retryAttempts: 0 })],
  });
  return handlers;
}

function createHandler(
  scope: Construct,
  name: HandlerName,
  code: lambda.Code,
  parts: Parts,
  settings: HandlerSettings,
) {
  const logGroup = new LogGroup(scope, 'Logs', { retention: RetentionDays.ONE_MONTH });
  const role = new Role(scope, 'Role', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
  logGroup.grantWrite(role);
  grant(role, parts.storage, permissionsOf(name, parts));
  Validations.of(scope).acknowledge({
    id: 'AwsSolutions-L1',
    reason: 'Node 24 is the runtime that CDK itself gives as NODEJS_LATEST, and is supported until April 2028.',
  });
  return new lambda.Function(scope, 'Function', {
    description: `Headwater: ${name}`,
    code,
    handler: `${name}.handler`,
    runtime: lambda.Runtime.NODEJS_24_X,
    architecture: lambda.Architecture.ARM_64,
    memorySize: MEMORY_MB,
    timeout: Duration.seconds(timeoutSeconds[name]),
    environment: { HEADWATER_SETTINGS: Stack.of(scope).toJsonString(settings) },
    role,
    logGroup,
    // A deep DAG is a long chain of reports and orders, which Lambda would cut after 16. It cannot run away: no
    // function may write to a queue that a function reads, and those that read the stream cannot write the log.
    recursiveLoop: name === 'report' || name === 'dispatch' ? lambda.RecursiveLoop.ALLOW : undefined,
  });
}

function commitsMarked(mark: string, { storage, queues }: Parts): DynamoEventSource {
  const pattern = { eventName: ['INSERT'], dynamodb: { NewImage: { [mark]: { S: ['yes'] } } } };
  return new DynamoEventSource(storage.events, {
    startingPosition: lambda.StartingPosition.TRIM_HORIZON,
    filters: [lambda.FilterCriteria.filter(pattern)],
    // The handlers set aside what they cannot do. These are for a record that crashes one or times it out.
    bisectBatchOnError: true,
    retryAttempts: 3,
    onFailure: new SqsDlq(queues.deadLetters),
  });
}
