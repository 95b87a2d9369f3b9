import { GetQueueAttributesCommand } from '@aws-sdk/client-sqs';
import { type HandlerSettings, sitesOf } from '../shared/aws/deployment.ts';
import { deadLetterUrls } from '../shared/aws/names.ts';
import type { Post } from '../shared/aws/queues.ts';
import type { SiteHealth } from '../shared/protocol/reports.ts';
import type { Trouble } from './alarms.ts';

/** Three sweeps in a row. */
const STUCK_AFTER_US = 110e6;

export function silentSites(deployment: HandlerSettings, heard: SiteHealth[], nowUs: number): Trouble[] {
  const limitUs = deployment.silentAfterSeconds * 1e6;
  return sitesOf(deployment).flatMap((site) => {
    const last = heard.find((health) => health.site === site);
    if (last && nowUs - last.heardUs < limitUs) return [];
    const when = last && `was last heard at ${new Date(last.heardUs / 1000).toISOString()}, on ${last.host}`;
    return {
      key: `silent ${site}`,
      on: 'silent',
      patienceUs: last ? 0 : limitUs,
      subject: `${deployment.stack}: the agent of ${site} is silent`,
      text:
        `The agent of ${site} ${when ?? 'has never been heard'}. Jobs that have started go on, and runs wait for it.\n` +
        `Start it with: headwater agent --stack ${deployment.stack} --site ${site}`,
    };
  });
}

export async function deadLetters({ deployment, sqs }: Post): Promise<Trouble[]> {
  const troubles: Trouble[] = [];
  for (const QueueUrl of deadLetterUrls(deployment)) {
    const { Attributes } = await sqs.send(
      new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['ApproximateNumberOfMessages'] }),
    );
    const count = Number(Attributes?.ApproximateNumberOfMessages);
    if (count === 0) continue;
    troubles.push({
      key: `dead-letter ${QueueUrl}`,
      on: 'dead-letter',
      patienceUs: 0,
      subject: `${deployment.stack}: messages could not be handled`,
      text:
        `Dead letters in ${QueueUrl}: ${count}. The functions' logs say why.\n` +
        'Orders and reports are sent again by themselves. A notice is not, nor is the event of a trigger, whose run ' +
        '"headwater run NAME" starts. Purge the queue to be told of the next one.',
    });
  }
  return troubles;
}

export function stuckRun(stack: string, runId: string, cause: string): Trouble {
  return {
    key: `stuck ${runId}`,
    on: 'stuck',
    patienceUs: STUCK_AFTER_US,
    subject: `${stack}: the run ${runId} cannot be swept`,
    text: `Its timers or its trace are not being kept up: ${cause}\nOther runs are not affected.`,
  };
}
