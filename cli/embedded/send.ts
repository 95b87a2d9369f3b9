import { existsSync } from 'node:fs';
import { sleep, systemClock } from '../../shared/clock.ts';
import { Inbox } from '../../shared/files/inbox.ts';
import type { Layout } from '../../shared/files/layout.ts';
import type { Lease } from '../../shared/files/lease.ts';
import type { Reply, Request } from '../../shared/protocol/commands.ts';
import { unknownRun } from '../../shared/run/decide/denial.ts';
import { hasEnded } from '../../shared/run/events.ts';
import { newUid } from '../../shared/run-id.ts';
import { serveInBackground } from './background.ts';
import { Owner } from './owner.ts';
import { contendFor } from './ownership.ts';

const POLL_MS = 20;

/** Has the run's owner carry a request out. If it has none, or loses it meanwhile, this process becomes it. */
export async function sendToOwner(layout: Layout, runId: string, request: Request): Promise<Reply> {
  if (request.command.kind !== 'start' && !existsSync(layout.part(runId, 'log'))) throw unknownRun(runId);
  const tryToOwn = contendFor(layout, runId);
  const inbox = new Inbox(layout.part(runId, 'inbox'));
  const name = newUid();
  let isPosted = false;
  try {
    for (;;) {
      const reply = isPosted ? inbox.replyTo(name) : undefined;
      if (reply) return reply;
      const lease = tryToOwn();
      if ('isHeld' in lease) {
        inbox.forget(name);
        return await carryOut(layout, runId, lease, request);
      }
      if (!isPosted) inbox.post(name, request);
      isPosted = true;
      await sleep(systemClock, POLL_MS);
    }
  } finally {
    inbox.forget(name);
  }
}

async function carryOut(layout: Layout, runId: string, lease: Lease, request: Request): Promise<Reply> {
  const owner = await Owner.open(layout, runId, lease);
  const reply = await owner.send(request).finally(() => owner.close());
  if (reply.kind !== 'accepted' || !owner.state || hasEnded(owner.state.facts.status)) return reply;

  // These are of no use without an agent. After any other, when the run goes on is the user's choice.
  if (['start', 'resume', 'cancel', 'kill'].includes(request.command.kind)) {
    await serveInBackground(layout, runId);
    return reply;
  }
  return { ...reply, message: `${reply.message} The run is interrupted: "headwater resume ${runId}" carries it on.` };
}
