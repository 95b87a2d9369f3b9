import { Duration, Stack, Validations } from 'aws-cdk-lib';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import { DeduplicationScope, FifoThroughputLimit, Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { timeoutSeconds } from '../shared/aws/calls.ts';
import { queueName, siteDeadLetterName } from '../shared/aws/names.ts';

export interface SiteQueues {
  name: string;
  scope: Construct;
  orders: Queue;
  reports: Queue;
}

export interface Queues {
  /** For commits that could not be dispatched. */
  deadLetters: Queue;
  siteDeadLetters: Queue;
  sites: SiteQueues[];
}

export function createQueues(scope: Construct, sites: string[], encryptionMasterKey?: IKey): Queues {
  const { stackName } = Stack.of(scope);
  const secured = {
    enforceSSL: true,
    ...(encryptionMasterKey ? { encryptionMasterKey } : { encryption: QueueEncryption.SQS_MANAGED }),
  };
  const longKept = { ...secured, retentionPeriod: Duration.days(14) };
  const deadLetters = new Queue(scope, 'DeadLetters', longKept);
  const siteDeadLetters = new Queue(scope, 'SiteDeadLetters', {
    ...longKept,
    queueName: siteDeadLetterName(stackName),
  });
  Validations.of(deadLetters).acknowledge({ id: 'AwsSolutions-SQS3', reason: 'It is itself a dead-letter queue.' });

  const ordered = {
    ...secured,
    deduplicationScope: DeduplicationScope.MESSAGE_GROUP,
    fifoThroughputLimit: FifoThroughputLimit.PER_MESSAGE_GROUP_ID,
    deadLetterQueue: { queue: siteDeadLetters, maxReceiveCount: 6 },
  };
  const createSite = (name: string): SiteQueues => {
    const site = new Construct(scope, `Site-${name}`);
    const orders = new Queue(site, 'Orders', {
      ...ordered,
      queueName: queueName(stackName, name, 'orders'),
      // An agent deletes a message as soon as it has it, so this is only how long a dead agent's last poll hides one.
      visibilityTimeout: Duration.seconds(5),
      // An agent that comes back needs no backlog: sweep's next ping has it ask for all that is open.
      retentionPeriod: Duration.minutes(15),
    });
    const reports = new Queue(site, 'Reports', {
      ...ordered,
      queueName: queueName(stackName, name, 'reports'),
      visibilityTimeout: Duration.seconds(timeoutSeconds.report + 30),
    });
    return { name, scope: site, orders, reports };
  };
  return { deadLetters, siteDeadLetters, sites: sites.map(createSite) };
}
