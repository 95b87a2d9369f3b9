import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { AttachUserPolicyCommand, CreateAccessKeyCommand, CreateUserCommand, IAMClient } from '@aws-sdk/client-iam';
import { execa } from 'execa';
import { openDeployment } from '../../shared/aws/stacks.ts';
import { startMiniStack } from '../emulators/ministack.ts';

/** Deploys guarded-app.mjs to a MiniStack that enforces IAM, and makes this process its administrator. */
export async function startGuardedStack() {
  const emulator = await startMiniStack({ AUTH: 'true' });
  Object.assign(process.env, emulator.env);
  const output = mkdtempSync(join(tmpdir(), 'headwater-assembly-'));
  const app = `node ${fileURLToPath(new URL('guarded-app.mjs', import.meta.url))}`;
  const cdk = execa({ preferLocal: true });
  await cdk`cdk bootstrap aws://000000000000/us-east-1 --app ${''} --no-notices`;
  await cdk`cdk deploy --app ${app} --output ${output} --require-approval never --no-notices`;
  rmSync(output, { recursive: true });
  const deployment = await openDeployment('Guarded');

  /** The environment of a new user who has only the policy that this output names. */
  async function userWith(policyOutput: string): Promise<Record<string, string>> {
    const [iam, UserName] = [new IAMClient(), policyOutput];
    await iam.send(new CreateUserCommand({ UserName }));
    await iam.send(new AttachUserPolicyCommand({ UserName, PolicyArn: Reflect.get(deployment, policyOutput) }));
    const { AccessKey } = await iam.send(new CreateAccessKeyCommand({ UserName }));
    return {
      HEADWATER_STACK: deployment.stack,
      AWS_ACCESS_KEY_ID: AccessKey?.AccessKeyId ?? '',
      AWS_SECRET_ACCESS_KEY: AccessKey?.SecretAccessKey ?? '',
    };
  }
  return { emulator, deployment, userWith };
}
