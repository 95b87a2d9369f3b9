import type { Reply, Request } from '../protocol/commands.ts';
import type { Question, Response } from '../protocol/questions.ts';
import type { PushCall, PushResult } from './triggers/calls.ts';

/** What a user's command asks of a function. It and its result each travel in an envelope. */
export type Call =
  | { kind: 'request'; runId: string; request: Request }
  /** The site puts its response in the bucket, under `id`. */
  | { kind: 'question'; site: string; id: string; question: Question }
  | { kind: 'rebuild'; runId: string }
  | PushCall;

export type Result<Made extends Call> = Made extends { kind: 'request' }
  ? Reply
  : Made extends PushCall
    ? PushResult
    : null;

export type SiteAnswer = { response: Response } | { fault: string };

/** How long each function may run. Its callers wait a little longer. */
export const timeoutSeconds = {
  control: 120,
  logs: 30,
  report: 90,
  dispatch: 60,
  compact: 900,
  sweep: 600,
  trigger: 120,
  push: 120,
};
