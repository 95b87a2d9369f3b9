import { readdirSync } from 'node:fs';
import { hasCode } from '../../../shared/files/missing.ts';
import { ownProcess, presenceOf, readProcess } from '../../../shared/files/process.ts';
import type { Claim } from '../executor.ts';

/**
 * - `attended`: its wrapper is alive, and will record the exit.
 * - `orphaned`: only the command is.
 * - `leftovers`: only what the command left in the background is.
 */
export type Liveness = 'attended' | 'orphaned' | 'leftovers' | 'gone' | 'elsewhere';

/** Throws if it could not find out. */
export function livenessOf(claim: Claim): Liveness {
  const wrapper = presenceOf({
    host: claim.host,
    boot: claim.bootId,
    pid: claim.wrapper.pid,
    start: claim.wrapper.started,
  });
  if (wrapper !== 'absent') return wrapper === 'present' ? 'attended' : 'elsewhere';
  if (claim.bootId !== ownProcess().boot) return 'gone';
  const members = membersOf(claim);
  if (members.length === 0) return 'gone';
  return members.includes(claim.group) ? 'orphaned' : 'leftovers';
}

/** Does nothing if the group's number has passed to someone else. */
export function signalGroup(claim: Claim, signal: 'SIGTERM' | 'SIGKILL'): void {
  if (membersOf(claim).length === 0) return;
  try {
    process.kill(-claim.group, signal);
  } catch (error) {
    if (!hasCode(error, 'ESRCH')) throw error;
  }
}

/** A local wrapper leads a session, and its pid is not given out again while anything is left in that. */
function membersOf({ group, wrapper }: Claim): number[] {
  if ((readProcess(wrapper.pid)?.start ?? wrapper.started) !== wrapper.started) return [];
  const isMember = (pid: number) => {
    const found = readProcess(pid);
    return found?.group === group && found.session === wrapper.pid;
  };
  return isMember(group) ? [group] : readdirSync('/proc').map(Number).filter(Boolean).filter(isMember);
}
