import type { Call, Result } from '../shared/aws/calls.ts';
import { chooseSite } from '../shared/aws/deployment.ts';
import { type Envelope, seal, unseal } from '../shared/aws/envelope.ts';
import { folders } from '../shared/aws/names.ts';
import { parseCall } from './parse-call.ts';
import { bucket, deployment, ports } from './wiring.ts';

/** `serve` gives `undefined` for a call that is not this function's. */
export async function serveCall(
  envelope: unknown,
  serve: (call: Call) => Promise<Result<Call>> | undefined,
): Promise<Envelope> {
  const call = parseCall(await unseal(bucket, folders.requests, envelope));
  const result = serve(call);
  if (!result) throw new Error(`this function does not serve that ${call.kind}`);
  return seal(bucket, folders.replies, await result);
}

/** Users ask through a function, since leave to write to a site's queue would be leave to run anything there. */
export async function passQuestion({ site, id, question }: Extract<Call, { kind: 'question' }>): Promise<null> {
  await ports.sites.send(chooseSite(deployment, site), { kind: 'question', id, question });
  return null;
}
