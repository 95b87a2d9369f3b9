import { createInterface } from 'node:readline/promises';
import { APP_OUTPUT, checkNames, DEFAULT_STACK, sitesOf } from '../../shared/aws/deployment.ts';
import { findDeployment, findStack, openDeployment } from '../../shared/aws/stacks.ts';
import { Refusal } from '../../shared/refusal.ts';
import { hasEnded } from '../../shared/run/events.ts';
import { openDeployedBackend } from './backend.ts';
import { findCdk, runCdk } from './cdk.ts';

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
  const update = ['deploy', '--require-approval', yes ? 'never' : 'broadening'];
  const context = { stack, sites: site.join(), removeSites: removeSite.join() };
  await runCdk(cdk, needsBootstrap ? [['bootstrap'], update] : [update], context);

  const sites = sitesOf(await openDeployment(stack));
  console.log(`Deployed ${stack}. On each site, start its agent:`);
  for (const name of sites) console.log(`  headwater agent --stack ${stack} --site ${name}`);
}

async function checkStack(stack: string, added: string[], removed: string[]): Promise<void> {
  const [existing, deployment] = await Promise.all([findStack(stack), findDeployment(stack)]);
  const isEmpty = !existing || ['REVIEW_IN_PROGRESS', 'ROLLBACK_COMPLETE'].includes(existing.StackStatus ?? '');
  // CloudFormation would delete all that the other app had put there.
  if (!isEmpty && !existing.Outputs?.some(({ OutputKey }) => OutputKey === APP_OUTPUT)) {
    throw new Refusal({
      cause: `the stack ${stack} (${existing.StackStatus}) was not deployed by this command`,
      remedy: 'Deploy it with its own app, or choose another name with --stack.',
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
  if (removed.length > 0) await checkNoLiveRuns(stack, removed);
}

async function checkNoLiveRuns(stack: string, sites: string[]): Promise<void> {
  const runs = await (await openDeployedBackend(stack)).list();
  const live = runs.find(({ site, status }) => sites.includes(site) && !hasEnded(status));
  if (!live) return;
  throw new Refusal({
    cause: `the run ${live.run.id} is ${live.status} on the site ${live.site}`,
    remedy: "Let the site's runs end, or cancel them while its agent is there to stop their jobs.",
  });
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
