import { distance } from 'fastest-levenshtein';

/** The candidate that `name` most likely misspells, if any is near enough. */
export function closest(name: string, candidates: Iterable<string>): string | undefined {
  const wanted = name.toLowerCase();
  let best: string | undefined;
  let allowed = Math.max(2, Math.floor(name.length / 4));
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - name.length) > allowed) continue;
    const edits = distance(wanted, candidate.toLowerCase());
    if (edits > allowed || edits >= Math.max(name.length, candidate.length)) continue;
    best = candidate;
    allowed = edits - 1;
  }
  return best;
}

const MAX_CHOICES_SHOWN = 20;

/** A remedy for an unknown name: the likely spelling, or else the choices. */
export function suggest(name: string, candidates: Iterable<string>): string {
  const all = [...candidates];
  const near = closest(name, all);
  if (near !== undefined) return `Change it to ${quote(near)}.`;
  if (all.length === 0) return 'Declare it, or remove this.';
  const more = all.length > MAX_CHOICES_SHOWN ? ` and ${all.length - MAX_CHOICES_SHOWN} more` : '';
  return `Use one of ${all.slice(0, MAX_CHOICES_SHOWN).map(quote).join(', ')}${more}.`;
}

const MAX_QUOTED_LENGTH = 300;

/** A user's text as it may stand in a message: on one line, of bounded length, and harmless to a terminal. */
export function quote(text: string): string {
  const shown = text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}...` : text;
  return JSON.stringify(shown).replace(/\p{Cc}/gu, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);
}
