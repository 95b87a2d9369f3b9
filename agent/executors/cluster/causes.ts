import type { Launch } from '../../../shared/protocol/orders.ts';
import type { Failure } from '../../../shared/protocol/reports.ts';
import type { Account } from './scheduler.ts';

interface Asked {
  memoryMb?: number;
  timeSeconds?: number;
}

const NO_MEMORY =
  /out of memory|cannot allocate|failed to reserve virtual memory|bad_alloc|MemoryError|memory exhausted|Could not reserve enough space|memory allocation of \d+ bytes failed/i;

/** A shell gives 137 when a child of its own is killed, as by the kernel for want of memory. */
export function maySchedulerHaveKilled({ kind }: Failure, exitCode: number | undefined): boolean {
  return kind === 'signal' || kind === 'deleted' || exitCode === 137;
}

/** A limit on address space, as `h_vmem` is, kills nothing: allocation fails, and only the program says so. */
export function memoryFailure({ memoryMb }: Launch, failure: Failure): Failure {
  const hasCrashed = failure.kind === 'exit' || failure.kind === 'signal';
  if (!memoryMb || !hasCrashed || !NO_MEMORY.test(failure.stderr ?? '')) return failure;
  return { ...failure, kind: 'memory', cause: `out of memory${limitOf(memoryMb, 'MB')}: ${failure.cause}` };
}

/** Why the scheduler ended a job, if its record shows that it did. */
export function killedFailure(job: string, account: Account | undefined, asked: Asked = {}): Failure | undefined {
  switch (account?.end === 'limit' ? limitPassed(account, asked) : account?.end) {
    case 'memory':
      return { kind: 'memory', cause: `out of memory${limitOf(asked.memoryMb, 'MB')}: the scheduler ended job ${job}` };
    case 'time':
      return {
        kind: 'time',
        cause: `time limit reached${limitOf(asked.timeSeconds, 's')}: the scheduler ended job ${job}`,
      };
    case 'deleted':
      return { kind: 'deleted', cause: `job ${job} was deleted from outside (${account?.text})` };
    default:
      return undefined;
  }
}

/** A try started, and its job has gone without writing an exit line. */
export function vanishedFailure(job: string, account: Account | undefined, asked?: Asked): Failure {
  const failure = killedFailure(job, account, asked);
  if (failure) return failure;
  if (account?.end === 'killed') return { kind: 'deleted', cause: `job ${job} was deleted or killed from outside` };
  return { kind: 'lost', cause: `lost: job ${job} has gone and left no exit code${inBrackets(account?.text)}` };
}

/** A job has gone without claiming its launch. `log` is what the job itself printed. */
export function unstartedFailure(job: string, account: Account | undefined, log: string): Failure {
  const output = log && { stderr: log };
  // Slurm itself cancels a job whose node cannot launch it, and only the log says so.
  if (account?.end === 'deleted')
    return { kind: 'deleted', cause: `job ${job} was deleted before it started`, ...output };
  // A job that is deleted while it waits leaves no record.
  const how =
    account || log
      ? `ended before it ran the command${inBrackets(account?.text)}`
      : 'left the queue unrun, as a deleted job does';
  return { kind: 'never-started', cause: `never started: job ${job} ${how}`, ...output };
}

/** Grid Engine has one code for both limits. It notices either a little late, and samples memory only now and then. */
function limitPassed({ usage = {} }: Account, { memoryMb, timeSeconds }: Asked): 'memory' | 'time' {
  if (timeSeconds) return (usage.wallMs ?? 0) >= (timeSeconds - 1) * 1000 ? 'time' : 'memory';
  // With no time of its own, the job had the queue's.
  return memoryMb && (usage.peakMemoryMb ?? memoryMb) >= memoryMb * 0.9 ? 'memory' : 'time';
}

function limitOf(amount: number | undefined, unit: string): string {
  return inBrackets(amount ? `${amount} ${unit}` : undefined);
}

function inBrackets(text: string | undefined): string {
  return text ? ` (${text})` : '';
}
