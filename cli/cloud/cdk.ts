import { mkdtemp, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { Refusal } from '../../shared/refusal.ts';

/** From dist/cli, where this is bundled. */
const APP = fileURLToPath(new URL('../cdk/app.js', import.meta.url));

/** The path of CDK's program. CDK is large and only deploying needs it, so it is not installed with Headwater. */
export function findCdk(): string {
  const { resolve } = createRequire(APP);
  try {
    resolve('aws-cdk-lib');
    resolve('constructs');
    return resolve('aws-cdk/bin/cdk');
  } catch {
    throw new Refusal({
      cause: 'deploying needs the AWS CDK, which is not installed beside Headwater',
      remedy: 'Run "npm install aws-cdk aws-cdk-lib constructs", with -g if you installed Headwater with -g.',
    });
  }
}

/** Runs CDK's commands in turn on Headwater's app, with all that they print on standard error. */
export async function runCdk(cdk: string, commands: string[][], context: Record<string, string>): Promise<void> {
  // CDK reads and writes files in its folder, and the user's may hold another app's.
  const cwd = await mkdtemp(join(tmpdir(), 'headwater-deploy-'));
  const env = { HEADWATER_NODE_BINARY: process.execPath, HEADWATER_CDK_APP: APP, CDK_DISABLE_CLI_TELEMETRY: 'true' };
  const settings = Object.entries(context).flatMap(([key, value]) => (value ? ['--context', `${key}=${value}`] : []));
  try {
    for (const [index, command] of commands.entries()) {
      // CDK gives the app to a shell, less any quotes at both its ends. What the first command synthesized serves the rest.
      const app = index === 0 ? 'exec "$HEADWATER_NODE_BINARY" "$HEADWATER_CDK_APP"' : 'cdk.out';
      const words = [cdk, ...command, '--app', app, ...settings, '--no-notices', '--no-version-reporting'];
      const { failed } = await execa(process.execPath, words, { cwd, env, stdio: [0, 2, 2], reject: false });
      if (failed) throw new Error(`"cdk ${command[0]}" did not succeed; its own message is above.`);
    }
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}
