import type { CommandResult } from './command.ts';
import type { SubmitOutcome } from './scheduler.ts';

/** What a scheduler's submit command says in each case. `accepted` captures the job's id from one line. */
export interface SubmitPhrases {
  accepted: RegExp;
  unreachable: RegExp;
  full: RegExp;
  tooLarge: RegExp;
}

export function submitOutcome({ exitCode, stdout, text }: CommandResult, phrases: SubmitPhrases): SubmitOutcome {
  // Sites print notices before and after the id. One that could be taken for an id leaves the listing to decide.
  const [id, ...others] = stdout.split('\n').flatMap((line) => phrases.accepted.exec(line.trim())?.[1] ?? []);
  if (exitCode === 0 && id && others.length === 0) return { kind: 'accepted', id };
  if (!exitCode || id || phrases.unreachable.test(text)) return { kind: 'unknown', text };
  if (phrases.full.test(text)) return { kind: 'full', text };
  return { kind: phrases.tooLarge.test(text) ? 'too-large' : 'refused', text };
}
