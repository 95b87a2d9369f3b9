import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import type { Bucket } from '../../shared/aws/bucket.ts';
import type { Call, Result } from '../../shared/aws/calls.ts';
import { seal, unseal } from '../../shared/aws/envelope.ts';
import { folders } from '../../shared/aws/names.ts';
import { onPremisesSettings } from '../../shared/aws/on-premises.ts';

export type Invoke = <Made extends Call>(call: Made) => Promise<Result<Made>>;

/** Every call is safe to repeat, so the SDK may retry one whose reply was lost. */
export function invoker(bucket: Bucket, FunctionName: string, timeoutSeconds: number): Invoke {
  const lambda = new LambdaClient(onPremisesSettings((timeoutSeconds + 10) * 1000));
  return async <Made extends Call>(call: Made) => {
    const Payload = JSON.stringify(await seal(bucket, folders.requests, call));
    const response = await lambda.send(new InvokeCommand({ FunctionName, Payload }));
    const returned = JSON.parse(response.Payload?.transformToString() ?? '');
    if (response.FunctionError) throw new Error(`The function ${FunctionName} failed: ${returned.errorMessage}`);
    return (await unseal(bucket, folders.replies, returned)) as Result<Made>;
  };
}
