import type { DynamoDBStreamEvent } from 'aws-lambda';
import type { Envelope } from '../../shared/aws/envelope.ts';
import { compact } from '../../shared/services/compact.ts';
import { serveCall } from '../serve-call.ts';
import { commitsByRun } from '../stream.ts';
import { ports } from '../wiring.ts';

export async function handler(event: DynamoDBStreamEvent | Envelope): Promise<unknown> {
  if (!('Records' in event))
    return serveCall(event, (call) => (call.kind === 'rebuild' ? rebuild(call.runId) : undefined));
  await Promise.all(
    Array.from(commitsByRun(event.Records).keys(), (runId) =>
      // Sweep tries again, and says so if that keeps failing.
      compact(ports, runId).catch((error) => console.error(`Could not write the trace of ${runId}`, error)),
    ),
  );
}

async function rebuild(runId: string): Promise<null> {
  // Sweep retires it again if it has ended.
  await ports.index.activate(runId, ports.clock.nowUs());
  const last = await ports.log.last(runId);
  if (last) await ports.index.record(last.summary, last.sequence);
  await compact(ports, runId, { rebuild: true });
  return null;
}
