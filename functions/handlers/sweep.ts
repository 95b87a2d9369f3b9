import { describeError } from '../../shared/aws/errors.ts';
import { publish } from '../../shared/aws/notifier.ts';
import { heartbeats } from '../../shared/aws/run-index.ts';
import { shelf } from '../../shared/aws/shelf.ts';
import { sweep } from '../../shared/services/sweep.ts';
import { type Alarm, soundAlarms } from '../alarms.ts';
import { deadLetters, silentSites, stuckRun } from '../troubles.ts';
import { advance, deployment, indexTable, ports, post, topic } from '../wiring.ts';

export async function handler(): Promise<void> {
  const failed = await sweep({ ...ports, advance });
  for (const { runId, error } of failed) console.error(`Could not sweep ${runId}`, error);
  const nowUs = ports.clock.nowUs();
  const troubles = [
    ...silentSites(deployment, await heartbeats(indexTable).all(), nowUs),
    ...(await deadLetters(post)),
    ...failed.map(({ runId, error }) => stuckRun(deployment.stack, runId, describeError(error))),
  ];
  const alarms = shelf<Alarm>(indexTable, 'alarm');
  await soundAlarms({ alarms, tell: (subject, text, on) => publish(topic, subject, text, { on }) }, troubles, nowUs);
}
