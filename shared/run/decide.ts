import type { Reply, Request } from '../protocol/commands.ts';
import type { Ping, Sync } from '../protocol/orders.ts';
import type { FromSite } from '../protocol/reports.ts';
import { Refusal } from '../refusal.ts';
import { Denial } from './decide/denial.ts';
import { Draft } from './decide/draft.ts';
import { decideRequest } from './decide/request.ts';
import { settle } from './decide/settle.ts';
import { hearSite } from './decide/site.ts';
import { type Commit, hasEnded } from './events.ts';
import type { RunState } from './state.ts';

export type Input =
  | { kind: 'request'; request: Request }
  /** `site` is known from the queue that the messages came by, not from what they say. */
  | { kind: 'site'; site: string; messages: FromSite[] }
  | { kind: 'tick' };

export interface Decision {
  /** None if nothing changes. */
  commit?: Commit;
  reply?: Reply;
  /** For the site, once the commit has landed. */
  response?: Sync | Ping;
}

/** A decision that the state already shows. Exactly one of `keep` and `undo` must follow. */
export interface Proposal extends Decision {
  keep(): RunState | undefined;
  undo(): void;
}

/** What follows from an input. It does no I/O, and leaves the state as it was. */
export function decide(state: RunState | undefined, runId: string, input: Input, nowUs: number): Decision {
  const { keep: _, undo, ...decision } = propose(state, runId, input, nowUs);
  undo();
  return decision;
}

/** `decide`, for a writer that would otherwise fold the same events a second time. */
export function propose(state: RunState | undefined, runId: string, input: Input, nowUs: number): Proposal {
  const draft = new Draft(state, runId, nowUs);
  const ends = { keep: () => draft.keep(), undo: () => draft.undo() };
  try {
    return { ...decideInput(draft, input), ...ends };
  } catch (error) {
    draft.undo();
    if (!(error instanceof Refusal) || input.kind !== 'request') throw error;
    const code = error instanceof Denial ? error.code : 'invalid';
    return { reply: { kind: 'refused', code, problems: error.problems }, ...ends };
  }
}

function decideInput(draft: Draft, input: Input): Decision {
  switch (input.kind) {
    case 'request':
      return decideRequest(draft, input.request);
    case 'site':
      return hearSite(draft, input.site, input.messages);
    case 'tick':
      if (draft.exists && !hasEnded(draft.state.facts.status)) settle(draft);
      return { commit: draft.commit() };
  }
}
