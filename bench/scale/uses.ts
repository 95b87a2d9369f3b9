import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Browser } from 'playwright-core';
import type { Bench, CommandOptions } from '../harness.ts';
import { secondsToUsable } from '../page.ts';

/** Ways to use a workflow or a finished run, by name. Each gives its seconds. */
export type Uses = Record<string, () => Promise<number>>;

const CLIENT = fileURLToPath(new URL('client.mjs', import.meta.url));

/** What needs no deployment. */
export async function usesOfFiles(
  bench: Bench,
  runId: string,
  place: CommandOptions,
  files: { workflow: string; wfformat: string },
): Promise<Uses> {
  const ecflowLog = join(bench.folder(), 'ecflow.log');
  writeFileSync(ecflowLog, (await bench.headwater(['export', runId, '--format', 'ecflow'], place)).stdout);
  return commands(bench, place, {
    'import wfformat': ['import', 'wfformat', files.wfformat],
    'import ecflow-log': ['import', 'ecflow-log', ecflowLog],
    validate: ['validate', files.workflow],
    'run --dry-run': ['run', files.workflow, '--dry-run'],
  });
}

/** The resume comes after all that reads one attempt, since it starts another. */
export function usesOfRun(bench: Bench, runId: string, place: CommandOptions, browser: Browser | undefined): Uses {
  const call =
    (method: string, ...words: string[]) =>
    async () =>
      (await bench.time([process.execPath, CLIENT, method, runId, ...words], place)).seconds;
  return {
    ...commands(bench, place, {
      status: ['status', runId],
      why: ['why', runId, 't50'],
      'logs of one node': ['logs', runId, 't50'],
      trace: ['trace', runId],
      report: ['report', runId],
      'export --format events': ['export', runId, '--format', 'events'],
      'export --format ecflow': ['export', runId, '--format', 'ecflow'],
    }),
    'client.status': call('status'),
    'client.logs of one node': call('logs', 't50'),
    'client.trace': call('trace'),
    'client.wait': call('wait'),
    ...(browser && { 'page usable': () => secondsToUsable(browser, runId, place) }),
    ...commands(bench, place, { 'resume with nothing to do': ['resume', runId] }),
  };
}

function commands(bench: Bench, place: CommandOptions, lines: Record<string, string[]>): Uses {
  const timed = (words: string[]) => async () => (await bench.headwater(words, place)).seconds;
  return Object.fromEntries(Object.entries(lines).map(([name, words]) => [name, timed(words)]));
}
