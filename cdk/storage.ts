import { Duration, RemovalPolicy, Validations } from 'aws-cdk-lib';
import { AttributeType, BillingMode, StreamViewType, Table, TableEncryption } from 'aws-cdk-lib/aws-dynamodb';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import { BlockPublicAccess, Bucket, BucketEncryption } from 'aws-cdk-lib/aws-s3';
import type { Construct } from 'constructs';
import { folders } from '../shared/aws/names.ts';

export interface Storage {
  events: Table;
  index: Table;
  bucket: Bucket;
  encryptionKey?: IKey;
}

/** The ids here name resources that hold data: changing one would have CloudFormation start an empty one. */
export function createStorage(scope: Construct, encryptionKey?: IKey): Storage {
  const kept = {
    billingMode: BillingMode.PAY_PER_REQUEST,
    pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
    removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
    ...(encryptionKey && { encryption: TableEncryption.CUSTOMER_MANAGED, encryptionKey }),
  };
  const events = new Table(scope, 'Events', {
    ...kept,
    partitionKey: { name: 'run', type: AttributeType.STRING },
    sortKey: { name: 'sequence', type: AttributeType.NUMBER },
    stream: StreamViewType.NEW_IMAGE,
  });
  const index = new Table(scope, 'Index', {
    ...kept,
    partitionKey: { name: 'kind', type: AttributeType.STRING },
    sortKey: { name: 'name', type: AttributeType.STRING },
  });
  return { events, index, bucket: createBucket(scope, encryptionKey), encryptionKey };
}

function createBucket(scope: Construct, encryptionKey?: IKey): Bucket {
  const day = Duration.days(1);
  const bucket = new Bucket(scope, 'Bucket', {
    blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
    enforceSSL: true,
    ...(encryptionKey ? { encryptionKey, bucketKeyEnabled: true } : { encryption: BucketEncryption.S3_MANAGED }),
    versioned: true,
    removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
    lifecycleRules: [
      { abortIncompleteMultipartUploadAfter: day, expiredObjectDeleteMarker: true },
      // Large commits can be recovered for as long as the table can. All else can be made again from the log.
      { prefix: folders.commits, noncurrentVersionExpiration: Duration.days(35) },
      { prefix: folders.runs, noncurrentVersionExpiration: day },
      { prefix: folders.snapshots, expiration: Duration.days(30), noncurrentVersionExpiration: day },
      { prefix: folders.transit, expiration: Duration.days(14), noncurrentVersionExpiration: day },
    ],
  });
  Validations.of(bucket).acknowledge({
    id: 'AwsSolutions-S1',
    reason: 'Access logs would need a second bucket and its bill. The event log records who changed each run.',
  });
  return bucket;
}
