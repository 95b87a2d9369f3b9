import { CfnOutput, Duration, Stack } from 'aws-cdk-lib';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import type { IManagedPolicy } from 'aws-cdk-lib/aws-iam';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import { Construct } from 'constructs';
import { checkNames, type Outputs, type Resources } from '../shared/aws/deployment.ts';
import { createHandlers } from './handlers.ts';
import { createNotices, watchSweep } from './notices.ts';
import { createSitePolicy, createUserPolicies } from './policies.ts';
import { createQueues } from './queues.ts';
import { createStorage } from './storage.ts';
import { createTriggers } from './triggers.ts';

export interface HeadwaterProps {
  /** Each gets its own queues and policy. A name takes up to 24 lower-case letters, digits and hyphens. */
  readonly sites: string[];
  /**
   * How long an agent may go unheard before the topic is told.
   * @default 10 minutes
   */
  readonly silentAfter?: Duration;
  /**
   * Encrypts the tables, the bucket and the queues.
   * @default keys that AWS owns, which cost nothing
   */
  readonly encryptionKey?: IKey;
  /**
   * The buckets that a pushed trigger may name, and so have read. `*` stands for any text.
   * @default all
   */
  readonly triggerBuckets?: string[];
}

/** A whole deployment. Commands find it by its stack's name and outputs, so a stack holds at most one. */
export class Headwater extends Construct {
  /** Traces lie under `runs/`. */
  readonly bucket: IBucket;
  readonly eventTable: ITable;
  /** Subscribe to it for runs' notices and the deployment's alarms. */
  readonly topic: ITopic;
  /** For those who start and steer runs. That is leave to run any command on every site. */
  readonly operatorPolicy: IManagedPolicy;
  /** For those who look at runs and their tasks' output. */
  readonly readerPolicy: IManagedPolicy;
  /** For each site's agent, by the site's name. */
  readonly sitePolicies: ReadonlyMap<string, IManagedPolicy>;

  constructor(scope: Construct, id: string, props: HeadwaterProps) {
    super(scope, id);
    const stack = Stack.of(this).stackName;
    const sites = [...new Set(props.sites)].sort();
    checkNames(stack, sites);

    const storage = createStorage(this, props.encryptionKey);
    const queues = createQueues(this, sites, props.encryptionKey);
    const topic = createNotices(this);
    const resources: Resources = {
      TraceBucket: storage.bucket.bucketName,
      EventTable: storage.events.tableName,
      IndexTable: storage.index.tableName,
      DeadLetterQueue: queues.deadLetters.queueUrl,
      NoticeTopic: topic.topicArn,
      Sites: sites.join(','),
    };
    const silentAfterSeconds = (props.silentAfter ?? Duration.minutes(10)).toSeconds();
    const handlers = createHandlers(this, { storage, queues, topic }, { ...resources, stack, silentAfterSeconds });
    watchSweep(this, handlers.sweep, topic);
    const uploadRole = createTriggers(this, handlers, queues, props.triggerBuckets);
    const { operator, reader } = createUserPolicies(this, storage, handlers);

    this.bucket = storage.bucket;
    this.eventTable = storage.events;
    this.topic = topic;
    this.operatorPolicy = operator;
    this.readerPolicy = reader;
    this.sitePolicies = new Map(queues.sites.map((site) => [site.name, createSitePolicy(site, storage)]));

    const outputs: Outputs = {
      ...resources,
      ControlFunction: handlers.control.functionName,
      LogsFunction: handlers.logs.functionName,
      CompactFunction: handlers.compact.functionName,
      PushFunction: handlers.push.functionName,
    };
    for (const [name, value] of Object.entries(outputs)) this.output(name, value);
    this.output('UploadRole', uploadRole.roleArn);
    this.output('OperatorPolicy', operator.managedPolicyArn);
    this.output('ReaderPolicy', reader.managedPolicyArn);
    // An output's name takes only letters and digits, and a site's name has no capitals.
    for (const [site, policy] of this.sitePolicies) {
      this.output(`SitePolicy${site.replaceAll('-', 'X')}`, policy.managedPolicyArn, `For the agent of ${site}`);
    }
  }

  private output(name: string, value: string, description?: string): void {
    new CfnOutput(this, `${name}Output`, { key: name, value, description });
  }
}
