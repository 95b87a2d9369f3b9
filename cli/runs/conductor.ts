import type { Command } from 'commander';
import type { Request } from '../../shared/protocol/commands.ts';
import type { RunState } from '../../shared/run/state.ts';
import type { Backend } from '../../shared/services/backend.ts';
import type { Answered } from '../../shared/services/submit.ts';
import { openBackend, stackOf } from '../backend.ts';
import type { AttemptFlags } from './options.ts';

/** What `run` and `resume` need of a run, whether they own it or watch it from afar. */
export interface Conductor {
  readonly backend: Backend;
  load(): Promise<RunState>;
  submit(request: Request): Promise<Answered>;
  /** Shows the attempt's progress until it ends, or the user detaches. */
  follow(): Promise<RunState>;
  /** Launches nothing more in an interrupted attempt, and lets what runs end. Only a run's owner has this. */
  drain?(): Promise<void>;
  /** Lets the run go on without this process. */
  detach(): Promise<void>;
  close(): Promise<void>;
}

export async function conduct(
  command: Command,
  runId: string,
  { dryRun = false },
  work: (conductor: Conductor) => Promise<void>,
): Promise<void> {
  const backend = await openBackend(command);
  const conductor =
    stackOf(command) || dryRun
      ? (await import('./watcher.ts')).watch(backend, runId)
      : await (await import('../embedded/conductor.ts')).own(backend, process.cwd(), runId);
  await work(conductor).finally(() => conductor.close());
}

/** Prints a dry run, or follows or leaves the attempt that has just been started, and sets the exit status. */
export async function seeThrough(
  conductor: Conductor,
  runId: string,
  reply: Answered,
  flags: AttemptFlags,
): Promise<void> {
  if (reply.kind === 'preview') return (await import('../views/preview.ts')).printPreview(reply.steps, flags);
  process.stderr.write(`${reply.message}\n`);
  if (flags.detach) {
    await conductor.detach();
    return (await import('../terminal/print.ts')).printLines([runId]);
  }
  const { status, refusal } = (await conductor.follow()).facts;
  if (refusal) process.exitCode = 2;
  else if (status === 'failed' || status === 'stopped') process.exitCode = 1;
}
