import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { S3Client } from '@aws-sdk/client-s3';
import { remedyFor } from '../../shared/aws/errors.ts';
import { dynamoLogReader } from '../../shared/aws/log.ts';
import { onPremisesSettings } from '../../shared/aws/on-premises.ts';
import { openDeployment } from '../../shared/aws/stacks.ts';
import { Refusal } from '../../shared/refusal.ts';

export type Connection = Awaited<ReturnType<typeof connect>>;

/** A deployment as a user's command reaches it. */
export async function connect(stack: string) {
  const deployment = await openDeployment(stack).catch((error) => {
    // Nothing has been done yet, and an exit status of 1 would say that a run had failed.
    throw error instanceof Refusal ? error : new Refusal({ cause: error.message, remedy: remedyFor(error.message) });
  });
  const dynamo = new DynamoDBClient(onPremisesSettings());
  const bucket = { s3: new S3Client(onPremisesSettings(60_000)), name: deployment.TraceBucket };
  return {
    deployment,
    bucket,
    log: dynamoLogReader({ dynamo, name: deployment.EventTable }, bucket),
    indexTable: { dynamo, name: deployment.IndexTable },
  };
}
