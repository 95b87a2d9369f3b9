import * as z from 'zod/mini';
import type { Call } from '../shared/aws/calls.ts';
import { checkRunId } from '../shared/run-id.ts';

const name = z.string().check(z.minLength(1), z.maxLength(200));
const runId = z.pipe(z.string(), z.transform(checkRunId));
const count = z.int().check(z.nonnegative());
const token = z.string().check(z.regex(/^[\w-]{1,100}$/));

const read = z.object({ launch: count, stream: z.enum(['stdout', 'stderr']), offset: z.int(), maxBytes: count });
const question = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('output'), uid: token, reads: z.array(read) }),
  z.object({ kind: z.literal('look'), look: z.object({ workdir: z.string() }) }),
]);

const command = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('start'), uid: token, site: z.string() }),
  z.object({ kind: z.enum(['resume', 'reload', 'cancel', 'hold', 'release', 'kill', 'complete', 'rerun', 'signal']) }),
]);

const call = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('request'), runId, request: z.object({ id: name, who: z.string(), command }) }),
  z.object({ kind: z.literal('question'), site: name, id: token, question }),
  z.object({ kind: z.literal('rebuild'), runId }),
  z.object({ kind: z.literal('push'), name: z.string().check(z.regex(/^[\w.-]{1,200}$/)) }),
]);

/** Checks all that picks a run, a site or a path. The decider judges the rest of a command. */
export function parseCall(value: unknown): Call {
  const fault = call.safeParse(value).error?.issues[0];
  if (fault) throw new Error(`not a Headwater call, at ${fault.path.join('.') || 'its top'}`);
  return value as Call;
}
