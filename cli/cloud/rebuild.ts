import { timeoutSeconds } from '../../shared/aws/calls.ts';
import { traceKey } from '../../shared/aws/traces.ts';
import { Layout } from '../../shared/files/layout.ts';
import { createLogReader } from '../../shared/files/log-reader.ts';
import { createFileTraces } from '../../shared/files/traces.ts';
import { unknownRun } from '../../shared/run/decide/denial.ts';
import { compact } from '../../shared/services/compact.ts';
import { connect } from './connect.ts';
import { invoker } from './invoke.ts';

/** Makes again, from a run's log, whatever is missing of its traces and its summary. */
export async function rebuild(stack: string | undefined, runId: string): Promise<void> {
  const trace = await (stack ? rebuildDeployed(stack, runId) : rebuildEmbedded(runId));
  console.log(`Rebuilt from the log: ${trace}`);
}

async function rebuildDeployed(stack: string, runId: string): Promise<string> {
  const { deployment, bucket, log } = await connect(stack);
  if (!(await log.last(runId))) throw unknownRun(runId);
  await invoker(bucket, deployment.CompactFunction, timeoutSeconds.compact)({ kind: 'rebuild', runId });
  return `s3://${bucket.name}/${traceKey(runId)}`;
}

async function rebuildEmbedded(runId: string): Promise<string> {
  const layout = new Layout(process.cwd());
  const log = createLogReader(layout);
  if (!(await log.last(runId))) throw unknownRun(runId);
  await compact({ log, traces: createFileTraces(layout) }, runId, { rebuild: true });
  return layout.trace(runId);
}
