import { megabytesOf, millisecondsOf } from './figures.ts';
import type { Account, Listed } from './scheduler.ts';

/** Array id, index, state, reason and name. Not JSON: that exits 0 when the controller is down, and lists everyone. */
export const LISTING_FORMAT = '%F|%K|%T|%r|%j';
export const ACCOUNTING_FORMAT = 'JobID,State,Elapsed,TotalCPU,MaxRSS,JobName';

/** The states of a job that is over. Any other, even one that is new to us, may still have processes. */
const ENDS = new Map<string, Account['end']>([
  ['COMPLETED', 'exited'],
  ['OUT_OF_MEMORY', 'memory'],
  ['TIMEOUT', 'time'],
  ['CANCELLED', 'deleted'],
  ['FAILED', 'failed'],
  ['NODE_FAIL', 'failed'],
  ['BOOT_FAIL', 'failed'],
  ['DEADLINE', 'failed'],
  ['PREEMPTED', 'failed'],
]);

export function parseListing(output: string): Listed[] {
  if (output && !output.endsWith('\n')) throw new Error('squeue gave no whole listing');
  return [...output.matchAll(/^(\d+)\|(\d+)\|(\w+)\|([^|\n]*)\|(.*)$/gm)].map(
    ([, id = '', index, state = '', detail = '', name = '']) => {
      const job = { id, name, indexes: [Number(index)], detail };
      const end = ENDS.get(state);
      if (end) return { ...job, state: 'ended', account: { end, text: state } };
      if (state !== 'PENDING') return { ...job, state: 'running' };
      return { ...job, state: /requeued.held/i.test(detail) ? 'stuck' : 'waiting' };
    },
  );
}

/** Reads `sacct`, which gives a line for each element and then one for each of its steps. Only steps have a peak. */
export function parseAccounting(output: string, name: string): Map<number, Account> {
  const accounts = new Map<number, Account>();
  for (const line of output.split('\n')) {
    const [id = '', state = '', elapsed, cpu, peak, jobName] = line.split('|');
    const [, index, step] = /^\d+_(\d+)(\..+)?$/.exec(id) ?? [];
    const end = ENDS.get(state.replace(/ .*/, ''));
    if (!index || !end) continue;

    const account = accounts.get(Number(index));
    if (step && account?.usage) {
      account.usage.peakMemoryMb = Math.max(account.usage.peakMemoryMb ?? 0, megabytesOf(peak) ?? 0) || undefined;
      if (end === 'memory') Object.assign(account, { end, text: state });
    } else if (!step && jobName === name) {
      const usage = { wallMs: millisecondsOf(elapsed), cpuMs: millisecondsOf(cpu) };
      accounts.set(Number(index), { end, text: state, usage });
    }
  }
  return accounts;
}
