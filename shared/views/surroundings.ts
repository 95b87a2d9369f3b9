import { systemClock } from '../clock.ts';
import { hasEnded } from '../run/events.ts';
import type { RunFacts } from '../run/state.ts';
import type { Backend } from '../services/backend.ts';
import type { Surroundings } from './site.ts';

export async function surroundingsOf(backend: Backend, { run, site, status }: RunFacts): Promise<Surroundings> {
  const nowUs = systemClock.nowUs();
  if (hasEnded(status)) return { nowUs };
  const [sites, interrupted] = await Promise.all([backend.sites(), backend.isInterrupted(run.id)]);
  return { nowUs, interrupted, health: sites.find((health) => health.site === site) };
}
