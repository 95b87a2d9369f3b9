import { timeoutSeconds } from '../../shared/aws/calls.ts';
import { traceKey } from '../../shared/aws/traces.ts';
import { unknownRun } from '../../shared/run/decide/denial.ts';
import { connect } from './connect.ts';
import { invoker } from './invoke.ts';

/** Gives where the trace is. */
export async function rebuildDeployed(stack: string, runId: string): Promise<string> {
  const { deployment, bucket, log } = await connect(stack);
  if (!(await log.last(runId))) throw unknownRun(runId);
  await invoker(bucket, deployment.CompactFunction, timeoutSeconds.compact)({ kind: 'rebuild', runId });
  return `s3://${bucket.name}/${traceKey(runId)}`;
}
