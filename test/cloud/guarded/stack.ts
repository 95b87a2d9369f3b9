import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { AttachUserPolicyCommand, CreateAccessKeyCommand, CreateUserCommand, IAMClient } from '@aws-sdk/client-iam';
import { InvokeCommand, LambdaClient, ListFunctionsCommand } from '@aws-sdk/client-lambda';
import { execa } from 'execa';
import { afterAll, test as base, expect } from 'vitest';
import { connect } from '../../../cli/cloud/connect.ts';
import { startMiniStack } from '../../emulators/ministack.ts';
import { Workspace, withWorkspace } from '../../support/workspace.ts';

// Importing this deploys app.mjs to a MiniStack that enforces IAM, and makes this process its administrator.

export const emulator = await startMiniStack({ AUTH: 'true' });
afterAll(emulator.stop);
Object.assign(process.env, emulator.env);

const freeSites = Array.from({ length: 28 }, (_, index) => `site${index}`);
const cwd = mkdtempSync(join(tmpdir(), 'headwater-assembly-'));
const app = `node ${JSON.stringify(fileURLToPath(new URL('app.mjs', import.meta.url)))}`;
const cdk = execa({ cwd, preferLocal: true, localDir: process.cwd() });
await cdk`cdk bootstrap aws://000000000000/us-east-1 --no-notices`;
await cdk`cdk deploy --app ${app} --context sites=${freeSites.join()} --require-approval never --no-notices`;
rmSync(cwd, { recursive: true });

export const admin = await connect('Guarded');
export const operatorKeys = await userWith('OperatorPolicy');
export const readerKeys = await userWith('ReaderPolicy');

/** A site that no other test uses. `login` is its root, where commands have only the site's own policy. */
export interface Site {
  name: string;
  login: Workspace;
  agent(...flags: string[]): ReturnType<Workspace['headwater']>;
}

/** `workspace` is where an operator types. */
export const test = base.extend<{ site: Site; workspace: Workspace }>({
  async site({ task }, use) {
    const name = takeSite();
    const login = Object.assign(new Workspace(), { env: await userWith(`SitePolicy${name}`) });
    const agent = (...flags: string[]) => login.headwater('agent', '--site', name, '-j', '8', ...flags);
    await withWorkspace(login, task, () => use({ name, login, agent }));
  },
  workspace: ({ task, site }, use) =>
    withWorkspace(
      Object.assign(new Workspace(), { env: { ...operatorKeys }, runFlags: ['--site', site.name] }),
      task,
      use,
    ),
});

export function takeSite(): string {
  return freeSites.pop() ?? expect.fail('the stack needs more sites');
}

const lambda = new LambdaClient();
const { Functions } = await lambda.send(new ListFunctionsCommand());
const FunctionName = Functions?.find(({ Handler }) => Handler === 'sweep.handler')?.FunctionName;

/** Sweeps without waiting for the minute to pass. */
export async function sweep(): Promise<void> {
  const { FunctionError, Payload } = await lambda.send(new InvokeCommand({ FunctionName }));
  expect(FunctionError, Payload?.transformToString()).toBeUndefined();
}

/** The environment of a new user who has only the policy that this output names. */
async function userWith(policyOutput: string): Promise<Record<string, string>> {
  const [iam, UserName] = [new IAMClient(), policyOutput];
  await iam.send(new CreateUserCommand({ UserName }));
  await iam.send(new AttachUserPolicyCommand({ UserName, PolicyArn: Reflect.get(admin.deployment, policyOutput) }));
  const { AccessKey } = await iam.send(new CreateAccessKeyCommand({ UserName }));
  return {
    HEADWATER_STACK: admin.deployment.stack,
    AWS_ACCESS_KEY_ID: AccessKey?.AccessKeyId ?? '',
    AWS_SECRET_ACCESS_KEY: AccessKey?.SecretAccessKey ?? '',
  };
}

export async function succeeds(command: ReturnType<Workspace['headwater']>): Promise<void> {
  const { exitCode, all } = await command;
  expect(exitCode, all).toBe(0);
}
