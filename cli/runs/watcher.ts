import { sleep, systemClock } from '../../shared/clock.ts';
import { hasEnded } from '../../shared/run/events.ts';
import { applyCommit } from '../../shared/run/evolve.ts';
import type { RunState } from '../../shared/run/state.ts';
import type { Backend } from '../../shared/services/backend.ts';
import { follow } from '../../shared/services/follow.ts';
import { loadRun } from '../../shared/services/load.ts';
import { submit } from '../../shared/services/submit.ts';
import { createProgress } from '../terminal/progress.ts';
import type { Conductor } from './conductor.ts';

/** For a run that goes on whether or not anyone is looking. Ctrl-C only stops the looking. */
export function watch(backend: Backend, runId: string): Conductor {
  let loaded: RunState | undefined;

  async function followRun(): Promise<RunState> {
    const progress = createProgress(process.stderr, { traceLocation: backend.traceLocation(runId) });
    const detached = new AbortController();
    const detach = () => detached.abort();
    process.once('SIGINT', detach);
    let state = loaded;
    for await (const commits of follow(backend, runId, state?.facts.sequence ?? 0, detached.signal)) {
      for (const commit of commits) state = applyCommit(state, commit);
      if (state) progress.update(state, commits);
    }
    state ??= await loadRun(backend, runId);
    if (hasEnded(state.facts.status)) await awaitTrace(backend, state, detached.signal);
    process.off('SIGINT', detach);
    progress.finish(state);
    return state;
  }

  return {
    backend,
    async load() {
      loaded = await loadRun(backend, runId);
      return loaded;
    },
    submit: (request) => submit(backend, runId, request, (text) => process.stderr.write(`${text}\n`)),
    follow: followRun,
    detach: async () => {},
    close: async () => {},
  };
}

const TRACE_WAIT_MS = 10_000;

/** The last line says where the trace is, and people fetch it at once. */
async function awaitTrace(backend: Backend, { facts }: RunState, signal: AbortSignal): Promise<void> {
  const deadlineMs = systemClock.elapsedMs() + TRACE_WAIT_MS;
  while (!signal.aborted && systemClock.elapsedMs() < deadlineMs) {
    const trace = await backend.storedTrace(facts.run.id, facts.attempt).catch(() => undefined);
    // Leaving the loop closes the download.
    if (trace) for await (const _ of trace) return;
    await sleep(systemClock, backend.pollMs);
  }
}
