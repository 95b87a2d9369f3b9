import type { SiteHealth } from '../protocol/reports.ts';
import { hasEnded } from '../run/events.ts';
import type { RunFacts } from '../run/state.ts';
import { formatDuration } from './words.ts';

/** What the log cannot tell about a run. */
export interface Surroundings {
  nowUs: number;
  /** The agent of the run's site, if it has ever been heard. */
  health?: SiteHealth;
  /** An embedded run whose process is gone. */
  interrupted?: boolean;
}

/** Several missed heartbeats. */
const SILENT_AFTER_US = 180e6;

export function isSilent({ heardUs }: SiteHealth, nowUs: number): boolean {
  return nowUs - heardUs > SILENT_AFTER_US;
}

/** `agent on login1 (sge), heard 12s ago`. */
export function describeAgent(health: SiteHealth, nowUs: number): string {
  const since = formatDuration((nowUs - health.heardUs) / 1000);
  const heard = isSilent(health, nowUs) ? `silent for ${since}` : `heard ${since} ago`;
  return `agent on ${health.host} (${health.executor}), ${heard}${health.trouble ? `: ${health.trouble}` : ''}`;
}

/** What keeps a live run's site from doing its part, and the remedy, as sentences. */
export function siteTroubles(facts: RunFacts, { nowUs, health, interrupted }: Surroundings): string[] {
  if (hasEnded(facts.status)) return [];
  if (interrupted) return [describeInterruption(facts.run.id)];
  const remedy = `Check that "headwater agent --site ${facts.site}" is running.`;
  if (health && (isSilent(health, nowUs) || health.trouble)) {
    return [`Site ${facts.site}: ${describeAgent(health, nowUs)}.${isSilent(health, nowUs) ? ` ${remedy}` : ''}`];
  }
  return facts.agent || health ? [] : [`No agent of site ${facts.site} has been heard yet. ${remedy}`];
}

export function describeInterruption(runId: string): string {
  return `The run was interrupted: no process serves it. Its jobs go on, and "headwater resume ${runId}" adopts them.`;
}
