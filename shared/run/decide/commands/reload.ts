import type { Definition, Reload, Reply, Request } from '../../../protocol/commands.ts';
import type { Look } from '../../../protocol/look.ts';
import { Refusal } from '../../../refusal.ts';
import { plural } from '../../../views/words.ts';
import type { ReadSheets } from '../../events.ts';
import { graphOf } from '../../net/build.ts';
import type { RunState } from '../../state.ts';
import type { Draft } from '../draft.ts';
import { recall } from '../recall.ts';
import { sheetFrom } from '../survey.ts';

export function reload(draft: Draft, request: Request, { definition }: Reload): Reply {
  const { state } = draft;
  const sheets = rereadSheets(state, request, definition);
  if ('look' in sheets) return { kind: 'look', site: state.facts.site, look: sheets.look };
  draft.emit({ type: 'operator.reload', who: request.who, reason: request.reason, definition, sheets: sheets.read });
  const { pending, failed, skipped, stopped, ready, submitted } = state.net.counts;
  // They were launched by the old definition, and are launched again by the new one once they are back.
  recall(draft, [...state.net.open.values()]);
  const count = pending + failed + skipped + stopped + ready + submitted;
  return { kind: 'accepted', message: `Reloaded: ${plural(count, 'unstarted or failed node')} now follow the file.` };
}

/** The definition's own sheets as the site has them now, and the produced ones that the run has already read. */
export function rereadSheets(
  state: RunState,
  { seen }: Request,
  definition: Definition,
): { read: ReadSheets } | { look: Look } {
  const { facts } = state;
  const { sources, workdir } = graphOf({ ...facts, definition, sheets: {} });
  const unseen = sources.filter(({ path, producer }) => !producer && !sheetFrom(seen, path));
  if (unseen.length > 0) {
    return { look: { workdir, sheets: unseen.map(({ path }) => ({ path })), paths: [] } };
  }
  const read: ReadSheets = {};
  for (const { table, path, producer } of sources) {
    const sheet = producer ? facts.sheets[table] : sheetFrom(seen, path);
    if (sheet && 'problems' in sheet) throw new Refusal(sheet.problems);
    if (sheet) read[table] = { version: 0, ...sheet };
  }
  return { read };
}
