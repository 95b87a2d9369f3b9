import { systemClock } from '../../clock.ts';
import { hasEnded, type Summary } from '../../run/events.ts';
import type { Backend } from '../../services/backend.ts';
import { describeAgent, isSilent } from '../site.ts';
import type { Overview } from './overview.ts';
import { type Range, searchFor, type Window, windowOf } from './window.ts';

export interface RunList extends Window<RunRow> {
  nowUs: number;
  sites: { site: string; agent: string; isWell: boolean }[];
}

export interface RunRow extends Pick<Summary, 'workflow' | 'site' | 'attempt' | 'startedUs' | 'endedUs' | 'counts'> {
  run: string;
  status: Overview['status'];
}

export async function runListOf(backend: Backend, search: string | undefined, range: Range): Promise<RunList> {
  const [summaries, sites] = await Promise.all([backend.list(), backend.sites()]);
  const nowUs = systemClock.nowUs();
  const isFound = searchFor(search);
  const found = summaries.filter(({ run, workflow, site, status }) => [run.id, workflow, site, status].some(isFound));
  const { rows, ...window } = windowOf(found, range, async (summary): Promise<RunRow> => {
    const { run, status, workflow, site, attempt, startedUs, endedUs, counts } = summary;
    const isInterrupted = !hasEnded(status) && (await backend.isInterrupted(run.id));
    const shown = isInterrupted ? 'interrupted' : status;
    return { run: run.id, status: shown, workflow, site, attempt, startedUs, endedUs, counts };
  });
  return {
    ...window,
    rows: await Promise.all(rows),
    nowUs,
    sites: sites.map((health) => ({
      site: health.site,
      agent: describeAgent(health, nowUs),
      isWell: !health.trouble && !isSilent(health, nowUs),
    })),
  };
}
