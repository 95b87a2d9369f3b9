import type { Reply, Request } from '../protocol/commands.ts';
import type { Seen } from '../protocol/look.ts';
import { Denial } from '../run/decide/denial.ts';
import type { Backend } from './backend.ts';

export type Answered = Extract<Reply, { kind: 'accepted' | 'preview' }>;

/** Each look brings at least one more table, and no workflow chains this many. */
const MAX_LOOKS = 1000;

/** Sends a request, showing the core what it asks to see of the site. Throws a `Denial` if it is refused. */
export async function submit(
  backend: Pick<Backend, 'send' | 'ask'>,
  runId: string,
  request: Request,
  note?: (text: string) => void,
): Promise<Answered> {
  let seen: Seen | undefined = request.seen;
  for (let looks = 0; looks < MAX_LOOKS; looks++) {
    const reply = await backend.send(runId, { ...request, seen });
    if (reply.kind === 'refused') throw new Denial(reply.code, reply.problems);
    if (reply.kind !== 'look') return reply;
    const more = await lookAtSite(backend, reply, note);
    seen = { sheets: { ...seen?.sheets, ...more.sheets }, files: { ...seen?.files, ...more.files } };
  }
  throw new Error(`The site did not show what run "${runId}" asked to see.`);
}

async function lookAtSite(
  backend: Pick<Backend, 'ask'>,
  { site, look, uid }: Extract<Reply, { kind: 'look' }>,
  note?: (text: string) => void,
): Promise<Seen> {
  for (let waits = 0; ; waits++) {
    const seen = await backend.ask(site, { kind: 'look', look, patience: uid ? { uid, waits } : undefined });
    if (look.sheets.every(({ path }) => Object.hasOwn(seen.sheets, path))) return seen;
    if (waits === 0) note?.("Waiting up to the site's grace period for a table that another host has just written.");
  }
}
