import { Validations } from 'aws-cdk-lib';
import { ManagedPolicy, PolicyStatement, type Role } from 'aws-cdk-lib/aws-iam';
import type { Storage } from './storage.ts';

// CDK's own grants give more than is needed: writing to a table, for one, comes with updating and deleting.

export function allow(actions: string[], resources: string[]): PolicyStatement {
  return new PolicyStatement({ actions, resources });
}

export function inFolders({ bucket }: Storage, actions: string[], ...folders: string[]): PolicyStatement {
  return allow(
    actions,
    folders.map((folder) => bucket.arnForObjects(`${folder}*`)),
  );
}

/** Without this, S3 says "denied" for an object that is not there. */
export function listBucket({ bucket }: Storage): PolicyStatement {
  return allow(['s3:ListBucket'], [bucket.bucketArn]);
}

export function grant(holder: Role | ManagedPolicy, { encryptionKey }: Storage, statements: PolicyStatement[]): void {
  const useKey = encryptionKey ? [allow(['kms:Decrypt', 'kms:GenerateDataKey'], [encryptionKey.keyArn])] : [];
  for (const statement of [...statements, ...useKey]) {
    if (holder instanceof ManagedPolicy) holder.addStatements(statement);
    else holder.addToPolicy(statement);
  }
  Validations.of(holder).acknowledge({
    id: 'AwsSolutions-IAM5',
    reason: 'Objects are named by run or by digest, so a grant covers one folder. A stack is named without its id.',
  });
}
