import { S3Client } from '@aws-sdk/client-s3';
import { GetQueueAttributesCommand, SQSClient } from '@aws-sdk/client-sqs';
import type { Check } from '../../agent/doctor/check.ts';
import { putBytes } from '../../shared/aws/bucket.ts';
import { chooseSite, type Deployment } from '../../shared/aws/deployment.ts';
import { describeError, remedyFor } from '../../shared/aws/errors.ts';
import { type Direction, folders, queueUrl } from '../../shared/aws/names.ts';
import { onPremisesSettings } from '../../shared/aws/on-premises.ts';
import { openDeployment } from '../../shared/aws/stacks.ts';
import { Refusal } from '../../shared/refusal.ts';

/** Whether this host, with these credentials, can serve the site. It takes no order and sends no report. */
export async function cloudChecks(stack: string, siteName?: string): Promise<Check[]> {
  let deployment: Deployment;
  let site: string;
  try {
    deployment = await openDeployment(stack);
    site = chooseSite(deployment, siteName);
  } catch (error) {
    return [failed('stack', error)];
  }
  const checks = await Promise.all([
    check('orders queue', describeQueue(deployment, site, 'orders')),
    check('reports queue', describeQueue(deployment, site, 'reports')),
    check('bucket', writeProbe(deployment, site)),
  ]);
  return [{ name: 'stack', ok: true, detail: `the credentials work, and ${stack} has the site ${site}` }, ...checks];
}

async function describeQueue(deployment: Deployment, site: string, direction: Direction): Promise<string> {
  const QueueUrl = queueUrl(deployment, site, direction);
  const { Attributes } = await new SQSClient(onPremisesSettings()).send(
    new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['ApproximateNumberOfMessages'] }),
  );
  return `${Attributes?.ApproximateNumberOfMessages} waiting in ${QueueUrl}`;
}

async function writeProbe({ TraceBucket: name }: Deployment, site: string): Promise<string> {
  const key = `${folders.site(site, 'answers')}doctor`;
  await putBytes({ s3: new S3Client(onPremisesSettings()), name }, key, Buffer.from('ok\n'));
  return `wrote s3://${name}/${key}`;
}

function check(name: string, work: Promise<string>): Promise<Check> {
  return work.then(
    (detail) => ({ name, ok: true, detail }),
    (error) => failed(name, error),
  );
}

function failed(name: string, error: unknown): Check {
  const [problem] = error instanceof Refusal ? error.problems : [];
  const detail = problem?.cause ?? describeError(error);
  return { name, ok: false, detail, remedy: problem?.remedy ?? remedyFor(detail) };
}
