import { GetBucketNotificationConfigurationCommand, type S3Client } from '@aws-sdk/client-s3';
import type { Clock } from '../../clock.ts';
import { Refusal } from '../../refusal.ts';
import { checkTriggers } from '../../triggers/check.ts';
import { matchKey, parseKeyPattern } from '../../triggers/key-pattern.ts';
import { refuse } from '../../workflow/refuse.ts';
import type { Trigger } from '../../workflow/workflow.ts';
import { describeError } from '../errors.ts';
import type { PushCall, PushResult } from './calls.ts';
import { type GrantPorts, grantReading } from './grants.ts';
import type { Registry } from './registry.ts';
import { connectRules, putRules, type RulePorts } from './rules.ts';

export interface PushPorts extends RulePorts, GrantPorts {
  registry: Registry;
  s3: S3Client;
  clock: Clock;
  buckets: string[];
}

/** Registers or removes a workflow, and makes its rules and its access follow. It is safe to repeat. */
export async function push(ports: PushPorts, { name, pushed }: PushCall): Promise<PushResult> {
  const triggers = pushed?.workflow.triggers ?? [];
  try {
    if (pushed) checkTriggers(pushed.workflow);
    checkBuckets(ports, triggers);
    // What AWS may refuse comes first, while the workflow's earlier version still stands.
    await putRules(ports, name, triggers);
    await grantReading(ports, name, [...triggers, ...(await triggersOf(ports, name))]);
    await ports.registry.set(name, pushed && { ...pushed, pushedUs: ports.clock.nowUs() });
  } catch (error) {
    if (error instanceof Refusal) return { refused: error.problems };
    throw error;
  } finally {
    await followRegistry(ports, name);
  }
  const buckets = new Set(triggers.flatMap(({ source }) => (source.kind === 's3' ? source.bucket : [])));
  return { warnings: (await Promise.all(Array.from(buckets, (bucket) => warningsOf(ports, bucket)))).flat() };
}

/** Of two pushes at once, the one that ends last leaves the rules of whichever was registered last. */
async function followRegistry(ports: PushPorts, name: string): Promise<void> {
  let [applied, triggers] = ['', await triggersOf(ports, name)];
  while (applied !== JSON.stringify(triggers)) {
    applied = JSON.stringify(triggers);
    await putRules(ports, name, triggers);
    await grantReading(ports, name, triggers);
    await connectRules(ports, name, triggers);
    triggers = await triggersOf(ports, name);
  }
}

async function triggersOf({ registry }: PushPorts, name: string): Promise<Trigger[]> {
  return (await registry.get(name))?.workflow.triggers ?? [];
}

function checkBuckets({ stack, buckets }: PushPorts, triggers: Trigger[]): void {
  for (const [index, { source }] of triggers.entries()) {
    if (source.kind !== 's3' || buckets.some((each) => matchKey(parseKeyPattern(each), source.bucket))) continue;
    refuse(
      ['on', index, 's3', 'bucket'],
      `the stack ${stack} lets no trigger name the bucket ${source.bucket}`,
      "Have its administrator add it to the construct's triggerBuckets.",
    );
  }
}

async function warningsOf({ s3 }: PushPorts, Bucket: string): Promise<string[]> {
  try {
    const { EventBridgeConfiguration } = await s3.send(new GetBucketNotificationConfigurationCommand({ Bucket }));
    if (EventBridgeConfiguration) return [];
    return [
      `The bucket ${Bucket} does not send its events to EventBridge, so no upload there starts a run yet. ` +
        'Turn that on in the S3 console, under its Properties, Amazon EventBridge.',
    ];
  } catch (error) {
    return [
      `Could not find out whether the bucket ${Bucket} sends its events to EventBridge (${describeError(error)}). ` +
        "It must exist, in the stack's account and region, and do so.",
    ];
  }
}
