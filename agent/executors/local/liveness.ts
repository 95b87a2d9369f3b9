import { readdirSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { errorCode } from '../../errors.ts';
import type { Claim } from '../executor.ts';

/**
 * - `attended`: its wrapper is alive, and will record the exit.
 * - `orphaned`: only the command is.
 * - `leftovers`: only what the command left in the background is.
 */
export type Liveness = 'attended' | 'orphaned' | 'leftovers' | 'gone' | 'elsewhere';

/** Throws if it could not find out. */
export function livenessOf(claim: Claim): Liveness {
  if (claim.host !== hostname()) return 'elsewhere';
  if (claim.bootId !== readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()) return 'gone';
  if (readProcess(claim.wrapper.pid)?.started === claim.wrapper.started) return 'attended';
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
    if (errorCode(error) !== 'ESRCH') throw error;
  }
}

/** A local wrapper leads a session, and its pid is not given out again while anything is left in that. */
function membersOf({ group, wrapper }: Claim): number[] {
  if ((readProcess(wrapper.pid)?.started ?? wrapper.started) !== wrapper.started) return [];
  const isMember = (pid: number) => {
    const found = readProcess(pid);
    return found?.group === group && found.session === wrapper.pid;
  };
  return isMember(group) ? [group] : readdirSync('/proc').map(Number).filter(Boolean).filter(isMember);
}

/** A zombie counts as gone, since nothing may ever reap it. */
function readProcess(pid: number): { group: number; session: number; started: string | undefined } | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z'
      ? undefined
      : { group: Number(fields[2]), session: Number(fields[3]), started: fields[19] };
  } catch (error) {
    if (['ENOENT', 'ESRCH', 'EPERM', 'EACCES'].includes(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}
