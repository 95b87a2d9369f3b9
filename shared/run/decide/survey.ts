import type { Look, Seen, WantedSheet } from '../../protocol/look.ts';
import { Refusal } from '../../refusal.ts';
import type { SheetSource } from '../../workflow/graph.ts';
import type { ReadSheets } from '../events.ts';
import { hasSucceeded } from '../gates.ts';
import { lineOf, nodeOf } from '../net/relatives.ts';
import type { RunState } from '../state.ts';
import { about, type Draft } from './draft.ts';
import { fail } from './failure.ts';
import { dropUndecided, judgeResults, pathsToJudge } from './judge.ts';

export const NOTHING_SEEN: Seen = { sheets: {}, files: {} };

interface Knowledge {
  seen: Seen;
  /** For an agent's answer, the sheets that it was asked about. One whose producer has run again since is stale. */
  versions?: Record<string, number>;
}

type Outdated = SheetSource & { version: number };

/** Reads the sheets and judges the earlier results that it can, and says what the site must look at for the rest. */
export function survey(
  draft: Draft,
  knowledge: Knowledge,
): { look: Look; versions: Record<string, number> } | undefined {
  const { state } = draft;
  // A reused producer makes its sheet readable, and that sheet's nodes can then be judged.
  while (readSheets(draft, knowledge) || judgeResults(draft, knowledge.seen));

  const sources = readable(state);
  const paths = pathsToJudge(state).filter((path) => !Object.hasOwn(knowledge.seen.files, path));
  if (sources.length === 0 && paths.length === 0) {
    dropUndecided(draft);
    return undefined;
  }
  const sheets = sources.map((source) => wantedOf(state, source));
  const versions = Object.fromEntries(sources.map(({ table, version }) => [table, version]));
  return { look: { workdir: state.net.graph.workdir, sheets, paths }, versions };
}

/** Orders the look that the run needs, unless one is under way. */
export function askSite(draft: Draft): void {
  const { facts, net } = draft.state;
  if (facts.look || (net.unjudged.size === 0 && net.graph.sources.length === 0)) return;
  const wanted = survey(draft, { seen: NOTHING_SEEN });
  if (wanted)
    draft.emit({ type: 'site.look', look: { ...wanted.look, id: facts.sequence + 1 }, versions: wanted.versions });
}

export function takeSeen(draft: Draft, seen: Seen & { id: number }): void {
  const asked = draft.state.facts.look;
  if (asked?.look.id !== seen.id) return;
  draft.emit({ type: 'site.seen' });
  const refusal = draft.tryTo(() => survey(draft, { seen, versions: asked.versions }));
  if (!refusal) return;

  const { net } = draft.state;
  const sources = net.graph.sources.filter(({ table }) => Object.hasOwn(asked.versions, table));
  const producers = new Set(sources.map(({ producer }) => producer && nodeOf(net, producer)));
  for (const producer of producers) {
    if (!producer) {
      refuseRun(draft, refusal);
      return;
    }
    const cause = `its table cannot be used: ${refusal.message.replace(/\s*\n\s*/g, ' ')}`;
    if (hasSucceeded(producer.progress)) fail(draft, producer, { kind: 'output', cause });
  }
}

/** Nothing starts before the run's own sheets are read, nor from rows that a newer sheet is about to replace. */
export function isPlanCurrent(state: RunState): boolean {
  return outdated(state).every(({ table, producer }) => producer && !Object.hasOwn(state.facts.sheets, table));
}

export function sheetFrom(seen: Seen | undefined, path: string): Seen['sheets'][string] | undefined {
  return seen && Object.hasOwn(seen.sheets, path) ? seen.sheets[path] : undefined;
}

/** A try that was launched before its output became a table took no sum. */
function wantedOf({ net }: RunState, { path, producer }: SheetSource): WantedSheet {
  const progress = producer && nodeOf(net, producer).progress;
  if (!progress?.work) return { path };
  const [launch, sum] = [progress.work.recipe.id, progress.work.sums?.[path]];
  return progress.reused ? { path, writer: { launch, sum } } : { path, sum, writer: { launch } };
}

function readSheets(draft: Draft, { seen, versions }: Knowledge): boolean {
  const sheets: ReadSheets = {};
  for (const { table, path, version } of readable(draft.state)) {
    const sheet = sheetFrom(seen, path);
    if (!sheet || (versions && versions[table] !== version)) continue;
    if ('problems' in sheet) throw new Refusal(sheet.problems);
    sheets[table] = { ...sheet, version };
  }
  if (Object.keys(sheets).length === 0) return false;
  draft.emit({ type: 'plan.sheets', sheets });
  return true;
}

function outdated({ net, facts }: RunState): Outdated[] {
  return net.graph.sources.flatMap((source) => {
    const progress = source.producer && nodeOf(net, source.producer).progress;
    if (progress && !hasSucceeded(progress)) return [];
    const version = progress?.work?.recipe.id ?? 0;
    return facts.sheets[source.table]?.version === version ? [] : [{ ...source, version }];
  });
}

/** A sheet is read again only while no scattered node, nor any that one added, is launched, since its row might be gone. */
function readable(state: RunState): Outdated[] {
  const isScatterOpen = () =>
    [...state.net.open.values()].some((node) => lineOf(node).some(({ planned }) => planned.key !== ''));
  return outdated(state).filter(({ table }) => !Object.hasOwn(state.facts.sheets, table) || !isScatterOpen());
}

function refuseRun(draft: Draft, refusal: Refusal): void {
  for (const node of draft.state.net.nodes.values()) {
    if (node.progress.status !== 'pending') continue;
    draft.emit({ type: 'node.abort', ...about(node), reason: 'the run was refused' });
  }
  draft.emit({ type: 'run.end', status: 'failed', errors: 0, refusal: refusal.message });
}
