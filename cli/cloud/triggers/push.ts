import { dirname } from 'node:path';
import { timeoutSeconds } from '../../../shared/aws/calls.ts';
import { chooseSite } from '../../../shared/aws/deployment.ts';
import type { PushCall } from '../../../shared/aws/triggers/calls.ts';
import { s3Registry } from '../../../shared/aws/triggers/registry.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { describeSource } from '../../../shared/triggers/pushed.ts';
import { located } from '../../../shared/workflow/locate.ts';
import { whoAmI } from '../../runs/request.ts';
import { printLines } from '../../terminal/print.ts';
import { safeLine } from '../../terminal/safe.ts';
import { previewWorkflow } from '../../workflows/preview.ts';
import { type Connection, connect } from '../connect.ts';
import { invoker } from '../invoke.ts';
import { bindTyped, findPushed } from './pushed.ts';

interface PushFlags {
  site?: string;
  param?: Record<string, string>;
}

export async function push(stack: string, file: string, { site: siteName, param = {} }: PushFlags): Promise<void> {
  // It is checked without the values of -p, whose files may be on the site alone.
  const { workflow, digest, source, locate } = (await previewWorkflow(file)).loaded;
  const given = located(() => bindTyped(workflow, param), locate);

  const connection = await connect(stack);
  const site = chooseSite(connection.deployment, siteName);
  const pushed = { workflow, digest, folder: dirname(source.file), site, given, who: whoAmI() };
  const warnings = await register(connection, workflow.name, pushed).catch((error) => {
    throw error instanceof Refusal ? locate(error) : error;
  });
  await printLines([
    `Pushed ${workflow.name} to ${stack}, for the site ${site}. Digest: ${digest}`,
    'It starts on:',
    ...(workflow.triggers ?? []).map((trigger) => `  ${describeSource(trigger.source)}`),
    `  headwater run ${workflow.name} --stack ${stack}`,
  ]);
  for (const warning of warnings) process.stderr.write(`Warning: ${safeLine(warning)}\n`);
}

export async function unpush(stack: string, name: string): Promise<void> {
  const connection = await connect(stack);
  await findPushed(s3Registry(connection.bucket), name);
  await register(connection, name);
  await printLines([`Removed ${name} and its triggers from ${stack}. Its runs stay, and live ones go on.`]);
}

async function register(
  { bucket, deployment }: Connection,
  name: string,
  pushed?: PushCall['pushed'],
): Promise<string[]> {
  const result = await invoker(bucket, deployment.PushFunction, timeoutSeconds.push)({ kind: 'push', name, pushed });
  if ('refused' in result) throw new Refusal(result.refused);
  return result.warnings;
}
