import { EventBridgeClient } from '@aws-sdk/client-eventbridge';
import { IAMClient } from '@aws-sdk/client-iam';
import { clientSettings } from '../../shared/aws/settings.ts';
import type { TriggerSettings } from '../../shared/aws/triggers/calls.ts';
import { type PushPorts, push } from '../../shared/aws/triggers/push.ts';
import { s3Registry } from '../../shared/aws/triggers/registry.ts';
import { systemClock } from '../../shared/clock.ts';
import { serveCall } from '../serve-call.ts';
import { bucket, deployment } from '../wiring.ts';

const settings: TriggerSettings = JSON.parse(process.env.HEADWATER_TRIGGERS ?? '');

const ports: PushPorts = {
  ...settings,
  stack: deployment.stack,
  registry: s3Registry(bucket),
  s3: bucket.s3,
  clock: systemClock,
  bus: new EventBridgeClient(clientSettings()),
  iam: new IAMClient(clientSettings()),
};

export function handler(event: unknown) {
  return serveCall(event, (call) => (call.kind === 'push' ? push(ports, call) : undefined));
}
