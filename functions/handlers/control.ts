import { chooseSite } from '../../shared/aws/deployment.ts';
import type { Reply, Request } from '../../shared/protocol/commands.ts';
import { passQuestion, serveCall } from '../serve-call.ts';
import { advance, deployment } from '../wiring.ts';

export function handler(event: unknown) {
  return serveCall(event, (call) => {
    if (call.kind === 'request') return carryOut(call.runId, call.request);
    if (call.kind === 'question') return passQuestion(call);
  });
}

async function carryOut(runId: string, request: Request): Promise<Reply> {
  const { command } = request;
  if (command.kind === 'start') command.site = chooseSite(deployment, command.site);
  const { reply } = await advance(runId, { kind: 'request', request });
  if (!reply) throw new Error(`request ${request.id} got no reply`);
  return reply;
}
