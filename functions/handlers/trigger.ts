import { chooseSite } from '../../shared/aws/deployment.ts';
import { publish } from '../../shared/aws/notifier.ts';
import type { Firing, TriggerSettings } from '../../shared/aws/triggers/calls.ts';
import { s3Registry } from '../../shared/aws/triggers/registry.ts';
import { s3Uploads } from '../../shared/aws/triggers/uploads.ts';
import { fire, type TriggerPorts } from '../trigger.ts';
import { advance, bucket, deployment, ports, topic } from '../wiring.ts';

const { uploadRole }: Pick<TriggerSettings, 'uploadRole'> = JSON.parse(process.env.HEADWATER_TRIGGERS ?? '');

const triggerPorts: TriggerPorts = {
  ...ports,
  stack: deployment.stack,
  registry: s3Registry(bucket),
  uploads: s3Uploads(uploadRole),
  advance,
  checkSite: (site) => chooseSite(deployment, site),
  tell: (subject, text) => publish(topic, subject, text, { on: 'refused' }),
};

export function handler(firing: Firing): Promise<void> {
  return fire(triggerPorts, firing);
}
