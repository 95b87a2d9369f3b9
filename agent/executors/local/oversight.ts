import { appendFileSync } from 'node:fs';
import type { Clock } from '../../../shared/clock.ts';
import type { Failure } from '../../../shared/protocol/reports.ts';
import type { SiteConfig } from '../../site/config.ts';
import { statusPath } from '../../spool/layout.ts';
import { MARK } from '../../spool/status-lines.ts';
import type { Troubles } from '../../troubles.ts';
import type { Ticket } from '../executor.ts';
import { livenessOf, signalGroup } from './liveness.ts';
import type { Turn } from './turn.ts';

/** A launch that has been given to a launcher, or found running. */
export interface Running {
  ticket: Ticket;
  sinceMs: number;
  /** `busy`: one of our launchers has it, and will say when it is done. `done`: ours ran it, and has moved on. */
  launcher?: 'busy' | 'done';
  /** While it is `busy`, the turn whose slot it is in. */
  turn?: Turn;
  isLent?: boolean;
  isDoomed?: true;
  terminatedMs?: number;
}

const LOST: Failure = {
  kind: 'lost',
  cause: 'its wrapper was killed, or its host restarted, before its exit was recorded',
};
const ERASED: Failure = { kind: 'lost', cause: 'its status file was removed before its exit was recorded' };

/** Reads a local try's news, stops it if that is wanted, and ends it if it is proven gone. */
export function oversee(running: Running, site: { clock: Clock; troubles: Troubles; config: SiteConfig }): void {
  const { ticket } = running;
  const nowMs = site.clock.elapsedMs();
  ticket.refresh();
  const { claim } = ticket;
  if (!claim || (running.launcher === 'busy' && !running.isDoomed)) return;
  if (running.launcher === 'done') {
    ticket.end(ERASED);
    return;
  }
  if (!claim.host) {
    if (nowMs - running.sinceMs > site.config.graceMs) ticket.end(LOST);
    return;
  }

  site.troubles.attempt(`look after ${ticket.launch.node}`, () => {
    const liveness = livenessOf(claim);
    if (liveness === 'gone') return ticket.end(LOST);
    if (liveness === 'elsewhere') {
      const remedy = `If that host is gone for good, remove ${statusPath(ticket.folder, ticket.launch.id)} and start again`;
      throw new Error(`it runs on ${claim.host}, so only its own exit can end it here. ${remedy}`);
    }
    if (!running.isDoomed && liveness !== 'leftovers') return;
    if (running.terminatedMs === undefined) {
      running.terminatedMs = nowMs;
      try {
        if (liveness === 'attended') noteInterruption(ticket);
      } finally {
        signalGroup(claim, 'SIGTERM');
      }
    } else if (nowMs - running.terminatedMs > site.config.killGraceMs) signalGroup(claim, 'SIGKILL');
  });
}

/** So that whoever reads its ending does not take an exit code of 0 for success. */
function noteInterruption({ folder, launch }: Ticket): void {
  appendFileSync(statusPath(folder, launch.id), `${MARK}interrupted\tTERM\n`);
}
