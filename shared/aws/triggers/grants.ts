import { DeleteRolePolicyCommand, type IAMClient, PutRolePolicyCommand } from '@aws-sdk/client-iam';
import { digestOf } from '../../digest.ts';
import { parseKeyPattern } from '../../triggers/key-pattern.ts';
import { refuse } from '../../workflow/refuse.ts';
import type { Trigger } from '../../workflow/workflow.ts';
import { unlessStatus } from '../errors.ts';
import { READ_UPLOADS } from './calls.ts';

export interface GrantPorts {
  iam: IAMClient;
  uploadRole: string;
}

/** Lets the role read the keys that those triggers name, in place of all that the workflow had before. */
export async function grantReading({ iam, uploadRole }: GrantPorts, workflow: string, triggers: Trigger[]) {
  const partition = uploadRole.split(':')[1];
  const names = { RoleName: uploadRole.split('/').at(-1), PolicyName: `workflow-${digestOf(workflow).slice(0, 12)}` };
  const Resource = triggers.flatMap(({ source }) =>
    source.kind === 's3' ? `arn:${partition}:s3:::${source.bucket}/${resourceOf(source.key)}` : [],
  );
  if (Resource.length === 0) {
    await unlessStatus([404], iam.send(new DeleteRolePolicyCommand(names)));
    return;
  }
  const Statement = [{ Effect: 'Allow', Action: READ_UPLOADS, Resource: [...new Set(Resource)] }];
  const PolicyDocument = JSON.stringify({ Version: '2012-10-17', Statement });
  await iam.send(new PutRolePolicyCommand({ ...names, PolicyDocument })).catch((error: Error) => {
    if (error.name !== 'LimitExceededException') throw error;
    refuse(
      ['on'],
      "the keys of all the stack's triggers no longer fit the 10,240 characters of a role's policies",
      'Remove workflows that are not needed, or push this one to another stack.',
    );
  });
}

/** In a policy `$` may start a variable, so one character of any kind stands for it. Only ASCII is safe there. */
function resourceOf(key: string): string {
  const { texts } = parseKeyPattern(key);
  return texts.map((text) => text.replaceAll('$', '?').replace(/[^ -~]+/g, '*')).join('*');
}
