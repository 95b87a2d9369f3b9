import type { Batch, FromSite, Hello } from '../../protocol/reports.ts';
import type { Decision } from '../decide.ts';
import { hasEnded } from '../events.ts';
import { pingOf, syncOf } from '../orders.ts';
import type { Draft } from './draft.ts';
import { takeReport } from './reports.ts';
import { settle } from './settle.ts';
import { takeSeen } from './survey.ts';

export function hearSite(draft: Draft, site: string, messages: FromSite[]): Decision {
  if (!draft.exists || draft.state.facts.site !== site) return {};
  const { state } = draft;
  const isLive = !hasEnded(state.facts.status);
  let hello: Hello | undefined;
  let isOutOfStep = false;

  for (const message of messages) {
    if (message.run.uid !== state.facts.run.uid) continue;
    if (message.kind === 'hello') {
      hello = message;
      const { nonce, host } = message;
      if (isLive && nonce !== state.facts.agent?.nonce) draft.emit({ type: 'site.hello', nonce, host });
      continue;
    }
    const { session, batch } = state.facts.heard;
    if (isLive && message.session === session && message.number === batch + 1) takeBatch(draft, message);
    else if (message.session !== session || message.number > batch) isOutOfStep = true;
  }
  if (isLive) settle(draft);

  const commit = draft.commit();
  if (hello) return { commit, response: syncOf(state, hello.nonce) };
  // Sweep would tell the agent too, but up to a minute later.
  return { commit, response: isOutOfStep ? pingOf(state.facts) : undefined };
}

function takeBatch(draft: Draft, { number, reports, seen, found }: Batch): void {
  draft.emit({ type: 'site.heard', batch: number });
  for (const report of reports) takeReport(draft, report);
  if (seen) takeSeen(draft, seen);
  const paths = found?.filter((path) => draft.state.files.get(path) === 'watched') ?? [];
  if (paths.length > 0) draft.emit({ type: 'site.found', paths });
}
