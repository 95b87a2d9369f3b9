import { readdirSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { errorCode } from '../../errors.ts';
import type { Claim, ProcessMark } from '../executor.ts';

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
  if (isAlive(claim.wrapper)) return 'attended';
  if (isAlive(claim.command)) return 'orphaned';
  return hasMembers(claim) ? 'leftovers' : 'gone';
}

/** Does nothing if the group's number has passed to someone else. */
export function signalGroup(claim: Claim, signal: 'SIGTERM' | 'SIGKILL'): void {
  if (!isAlive(claim.command) && !hasMembers(claim)) return;
  try {
    process.kill(-claim.command.pid, signal);
  } catch (error) {
    if (errorCode(error) !== 'ESRCH') throw error;
  }
}

function isAlive({ pid, started }: ProcessMark): boolean {
  return readProcess(pid)?.started === started;
}

/** A local wrapper leads its session, which tells its command's group from a later one of that number. */
function hasMembers({ command, wrapper }: Claim): boolean {
  return readdirSync('/proc').some((name) => {
    const found = /^\d+$/.test(name) ? readProcess(Number(name)) : undefined;
    return found?.group === command.pid && found.session === wrapper.pid;
  });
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
