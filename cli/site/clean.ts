import { resolve } from 'node:path';
import type { Command } from 'commander';
import { endedSpools, removeSpool } from '../../agent/site/clean.ts';
import { Refusal } from '../../shared/refusal.ts';
import { hasEnded, type Summary } from '../../shared/run/events.ts';
import { quote } from '../../shared/workflow/closest.ts';
import { openBackend, stackOf } from '../backend.ts';
import { openEmbeddedBackend } from '../embedded/backend.ts';
import { printJson, printLines } from '../terminal/print.ts';
import { durationOption } from './duration.ts';

interface CleanOptions {
  olderThan?: string;
  root: string;
  dryRun?: boolean;
  json?: boolean;
}

export async function clean(runs: string[], options: CleanOptions, command: Command): Promise<void> {
  const { olderThan = runs.length > 0 ? '0' : '30d', dryRun = false } = options;
  const beforeMs = Date.now() - durationOption('--older-than', olderThan);
  const root = resolve(options.root);
  const backend = await (stackOf(command) ? openBackend(command) : openEmbeddedBackend(root));
  const summaries = await backend.list();
  const byUid = new Map(summaries.map((summary) => [summary.run.uid, summary]));
  const chosen = new Set(runs.map((run) => endedRun(run, summaries).run.uid));

  const removed: { run?: string; folder: string }[] = [];
  for (const spool of endedSpools(root)) {
    const summary = byUid.get(spool.uid);
    if (spool.endedMs > beforeMs || (runs.length > 0 && !chosen.has(spool.uid))) continue;
    if (summary && !hasEnded(summary.status)) continue;
    if (dryRun || (await removeSpool(spool))) removed.push({ run: summary?.run.id, folder: spool.folder });
  }

  if (options.json) return printJson(removed);
  const verb = dryRun ? 'Would remove' : 'Removed';
  const lines = removed.map(({ run, folder }) => `${verb} ${folder}${run ? ` (${run})` : ''}`);
  const age = olderThan === '0' ? '' : ` that ended over ${olderThan} ago`;
  return printLines(lines.length > 0 ? lines : [`Nothing to remove: ${root} has no spool folder of such a run${age}.`]);
}

function endedRun(id: string, summaries: Summary[]): Summary {
  const summary = summaries.find(({ run }) => run.id === id);
  if (summary && hasEnded(summary.status)) return summary;
  throw new Refusal(
    summary
      ? { cause: `run ${quote(id)} has not ended`, remedy: 'Let it end, or cancel it. Nothing was removed.' }
      : { cause: `there is no run ${quote(id)}`, remedy: '"headwater ls" lists the runs. Nothing was removed.' },
  );
}
