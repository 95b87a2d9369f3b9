import { sleep, systemClock } from '../../shared/clock.ts';
import { Layout } from '../../shared/files/layout.ts';
import { LEASE_EXPIRY_MS, type Lease } from '../../shared/files/lease.ts';
import type { Notice } from '../../shared/protocol/commands.ts';
import { Refusal } from '../../shared/refusal.ts';
import { unknownRun } from '../../shared/run/decide/denial.ts';
import type { Commit } from '../../shared/run/events.ts';
import type { RunState } from '../../shared/run/state.ts';
import type { Backend } from '../../shared/services/backend.ts';
import { submit } from '../../shared/services/submit.ts';
import type { Conductor } from '../runs/conductor.ts';
import { newRequest } from '../runs/request.ts';
import { siteConfigOf } from '../runs/site-config.ts';
import { createProgress } from '../terminal/progress.ts';
import { Owner } from './owner.ts';
import { contendFor } from './ownership.ts';

/** Makes this process the run's owner, or refuses if it has a live one. */
export async function own(backend: Backend, root: string, runId: string): Promise<Conductor> {
  const layout = new Layout(root);
  const owner = await Owner.open(layout, runId, await takeLease(layout, runId));
  const progress = createProgress(process.stderr, { traceLocation: backend.traceLocation(runId) });
  const notifying: Promise<void>[] = [];
  let isDetached = false;
  let closed: Promise<void> | undefined;

  const load = async (): Promise<RunState> => {
    if (!owner.state) throw unknownRun(runId);
    return owner.state;
  };
  const close = (): Promise<void> => {
    closed ??= Promise.all([owner.close(), ...notifying]).then(() => {});
    return closed;
  };
  const notify = async (notice: Notice): Promise<void> => {
    const { notifyCommand } = await siteConfigOf((await load()).facts.options);
    if (notifyCommand) await (await import('./notify.ts')).runNotifyCommand(notifyCommand, notice);
    else progress.note(`Nobody was told that ${notice.subject}: the site file has no notify_command.`);
  };
  owner.listener = {
    commit: (state: RunState, commit: Commit) => progress.update(state, [commit]),
    warn: progress.note,
    notices(notices) {
      for (const notice of notices.filter(({ wanted }) => wanted)) {
        notifying.push(notify(notice).catch(({ message }) => progress.note(`The notify_command failed: ${message}`)));
      }
    },
  };

  function cancel(): void {
    progress.note('Cancelling. Press Ctrl-C again to leave at once.');
    // If it is refused, the run has just ended by itself. If the log cannot be written, `serve` says so.
    owner.send(newRequest({ kind: 'cancel' }, 'Ctrl-C')).catch(() => {});
  }

  async function follow(): Promise<RunState> {
    const state = await load();
    process.once('SIGINT', cancel);
    const [config, { serve }] = await Promise.all([siteConfigOf(state.facts.options), import('./serve.ts')]);
    await serve(owner, state, config, progress).finally(() => process.off('SIGINT', cancel));
    return state;
  }

  return {
    backend,
    load,
    submit: (request) =>
      submit({ ask: backend.ask, send: (_runId, sent) => owner.send(sent) }, runId, request, progress.note),
    async drain() {
      await owner.send(newRequest({ kind: 'cancel', drain: true }, 'to resume with changes'));
      await follow();
    },
    async follow() {
      const state = await follow();
      await close();
      progress.finish(state);
      return state;
    },
    async detach() {
      isDetached = true;
    },
    async close() {
      await close();
      if (isDetached) await (await import('./background.ts')).serveInBackground(layout, runId);
    },
  };
}

/** An owner that is only recording an operator's command is gone in a moment. */
const PATIENCE_MS = 500;

async function takeLease(layout: Layout, runId: string): Promise<Lease> {
  const tryToOwn = contendFor(layout, runId);
  const startMs = systemClock.elapsedMs();
  for (let isFirst = true; ; isFirst = false) {
    const lease = tryToOwn();
    if ('isHeld' in lease) return lease;
    const owner = `process ${lease.holder.pid} on ${lease.holder.host}`;
    if (lease.isAlive && systemClock.elapsedMs() - startMs > PATIENCE_MS) {
      throw new Refusal({
        cause: `run "${runId}" already exists, and ${owner} is running it`,
        remedy: `Watch it with "headwater status ${runId}", or stop it with "headwater cancel ${runId}".`,
      });
    }
    if (isFirst && !lease.isAlive) {
      process.stderr.write(`Waiting up to ${LEASE_EXPIRY_MS / 1000} s to see whether ${owner} is still running it.\n`);
    }
    await sleep(systemClock, 50);
  }
}
