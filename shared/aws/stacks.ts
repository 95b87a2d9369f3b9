import { CloudFormationClient, DescribeStacksCommand, type Stack } from '@aws-sdk/client-cloudformation';
import { Refusal } from '../refusal.ts';
import type { Deployment, Outputs } from './deployment.ts';
import { describeError } from './errors.ts';
import { onPremisesSettings } from './on-premises.ts';

export async function openDeployment(stack: string): Promise<Deployment> {
  const deployment = await findDeployment(stack);
  if (deployment) return deployment;
  throw new Refusal({
    cause: `this AWS account and region have no Headwater stack called ${JSON.stringify(stack)}`,
    remedy: 'Check --stack, AWS_PROFILE and AWS_REGION, or create it with "headwater deploy".',
  });
}

export async function findDeployment(stack: string, region?: string): Promise<Deployment | undefined> {
  const found = await findStack(stack, region);
  const outputs: Partial<Outputs> = Object.fromEntries(
    (found?.Outputs ?? []).map(({ OutputKey, OutputValue }) => [OutputKey, OutputValue]),
  );
  return found?.StackName && outputs.Sites ? { ...(outputs as Outputs), stack: found.StackName } : undefined;
}

export async function findStack(stack: string, region?: string): Promise<Stack | undefined> {
  const client = new CloudFormationClient({ ...onPremisesSettings(), region });
  try {
    return (await client.send(new DescribeStacksCommand({ StackName: stack }))).Stacks?.[0];
  } catch (error) {
    const { name, message } = error as Error;
    // CloudFormation has no error of its own for a stack that does not exist.
    if (name === 'ValidationError') return undefined;
    if (/^Region (is missing|not accepted)/.test(message)) {
      throw new Refusal({
        cause: 'no usable AWS region is set',
        remedy: "Set AWS_REGION, or your AWS profile's region.",
      });
    }
    if (name === 'CredentialsProviderError') {
      throw new Refusal({
        cause: `there are no usable AWS credentials (${message})`,
        remedy: 'Set AWS_PROFILE to a profile that has some; docs/deploy.md shows how.',
      });
    }
    throw new Error(`Cannot look up the stack ${stack}: ${describeError(error)}`, { cause: error });
  }
}
