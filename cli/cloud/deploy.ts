import { mkdtemp, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { APP_DESCRIPTION, checkNames, DEFAULT_STACK, sitesOf } from '../../shared/aws/deployment.ts';
import { findDeployment, findStack, openDeployment } from '../../shared/aws/stacks.ts';
import { Refusal } from '../../shared/refusal.ts';

export interface DeployOptions {
  site?: string[];
  removeSite?: string[];
  yes?: true;
}

export async function deploy(stack = DEFAULT_STACK, { site = [], removeSite = [], yes }: DeployOptions): Promise<void> {
  checkNames(stack, site.length > 0 ? site : ['default']);
  const cdk = findCdk();
  if (!yes && !process.stdin.isTTY) {
    throw new Refusal({
      cause: 'deploying changes IAM roles and policies, and there is no terminal on which to ask you',
      remedy: 'Pass --yes to go ahead without being asked.',
    });
  }
  await checkStack(stack, site, removeSite);
  const needsBootstrap = !(await findStack('CDKToolkit'));
  if (needsBootstrap && !yes) await confirmBootstrap();

  // CDK reads and writes files in its folder, and the user's may hold another app's.
  const cwd = await mkdtemp(join(tmpdir(), 'headwater-deploy-'));
  const context = { stack, sites: site.join(), removeSites: removeSite.join() };
  const run = async (...command: string[]) => {
    const { failed } = await execa(
      process.execPath,
      [
        ...[cdk, ...command, '--no-notices', '--no-version-reporting'],
        // CDK gives this to a shell.
        ...['--app', '"$HEADWATER_NODE_BINARY" "$HEADWATER_CDK_APP"'],
        ...Object.entries(context).flatMap(([key, value]) => (value ? ['--context', `${key}=${value}`] : [])),
      ],
      {
        cwd,
        env: {
          HEADWATER_NODE_BINARY: process.execPath,
          HEADWATER_CDK_APP: appFile(),
          CDK_DISABLE_CLI_TELEMETRY: 'true',
        },
        stdio: ['inherit', 2, 'inherit'],
        reject: false,
      },
    );
    if (failed) throw new Error(`"cdk ${command[0]}" did not succeed; its own message is above.`);
  };
  try {
    if (needsBootstrap) await run('bootstrap');
    await run('deploy', '--require-approval', yes ? 'never' : 'broadening');
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }

  const sites = sitesOf(await openDeployment(stack));
  console.log(`Deployed ${stack}. On each site, start its agent:`);
  for (const name of sites) console.log(`  headwater agent --stack ${stack} --site ${name}`);
}

function appFile(): string {
  return fileURLToPath(new URL('../cdk/app.js', import.meta.url));
}

/** CDK is large and only deploying needs it, so it is not installed with Headwater. */
function findCdk(): string {
  const { resolve } = createRequire(appFile());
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

async function checkStack(stack: string, added: string[], removed: string[]): Promise<void> {
  const [existing, deployment] = await Promise.all([findStack(stack), findDeployment(stack)]);
  // CloudFormation would delete all that the other app had put there. A stack in review has nothing yet.
  if (existing && existing.StackStatus !== 'REVIEW_IN_PROGRESS' && existing.Description !== APP_DESCRIPTION) {
    throw new Refusal({
      cause: `the stack ${stack} belongs to another app`,
      remedy: 'Deploy it with that app, or choose another name with --stack.',
    });
  }
  const sites = deployment ? sitesOf(deployment) : [];
  const unknown = removed.find((site) => !sites.includes(site));
  if (unknown !== undefined) {
    throw new Refusal({
      cause: `the stack ${stack} has no site ${JSON.stringify(unknown)} to remove`,
      remedy: `Its sites are: ${sites.join(', ') || 'none'}.`,
    });
  }
  const left = [...sites, ...added].filter((site) => !removed.includes(site));
  if (deployment) checkNames(stack, left);
}

async function confirmBootstrap(): Promise<void> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(
    'CDK has not been set up in this account and region. That makes a bucket and roles that can deploy anything.\n' +
      'Set it up now? (y/n) ',
  );
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) {
    throw new Refusal({ cause: 'nothing was deployed', remedy: 'Have an administrator run "cdk bootstrap" first.' });
  }
}
