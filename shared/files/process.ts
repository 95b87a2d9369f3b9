import { readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { hasCode } from './missing.ts';

/** Names one process for good: a pid is used again, but not with the same start time in the same boot. */
export interface ProcessId {
  host: string;
  boot: string;
  pid: number;
  /** In clock ticks since the boot, as /proc gives it. */
  start: string;
}

let own: ProcessId | undefined;

export function ownProcess(): ProcessId {
  own ??= {
    host: hostname(),
    boot: readFileSync('/proc/sys/kernel/random/boot_id', 'latin1').trim(),
    pid: process.pid,
    start: readProcess(process.pid)?.start ?? '',
  };
  return own;
}

/** Nothing can be told of another host's process. */
export function presenceOf(other: ProcessId): 'present' | 'absent' | 'unknown' {
  const { host, boot } = ownProcess();
  if (other.host !== host) return 'unknown';
  return other.boot === boot && readProcess(other.pid)?.start === other.start ? 'present' : 'absent';
}

/** None for a process that has ended, even if its parent has yet to collect it, or that is another user's and hidden. */
export function readProcess(pid: number): { group: number; session: number; start?: string } | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    // The name before these fields may itself hold spaces and brackets.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : { group: Number(fields[2]), session: Number(fields[3]), start: fields[19] };
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ESRCH', 'EPERM', 'EACCES')) return undefined;
    throw error;
  }
}
