import type { SiteConfig } from '../../agent/site/config.ts';
import { startAgent } from '../../agent/start.ts';
import { systemClock } from '../../shared/clock.ts';
import { Inbox } from '../../shared/files/inbox.ts';
import type { Input } from '../../shared/run/decide.ts';
import { hasEnded } from '../../shared/run/events.ts';
import { pingOf } from '../../shared/run/orders.ts';
import type { RunState } from '../../shared/run/state.ts';
import { nextWake } from '../../shared/run/summary.ts';
import type { Progress } from '../terminal/progress.ts';
import type { Owner } from './owner.ts';

const INBOX_POLL_MS = 100;
const PING_MS = 60_000;
/** Long enough to share one fsync among many short tasks, and too short for anyone to see. */
const GATHER_MS = 40;

/** Is the run's agent and its timer, and takes other processes' commands, until the attempt ends. */
export async function serve(
  owner: Owner,
  state: RunState,
  config: SiteConfig,
  progress: Omit<Progress, 'finish'>,
): Promise<void> {
  if (hasEnded(state.facts.status)) return;
  const { layout, runId, lease } = owner;
  const { site, run, options } = state.facts;
  let end: () => void = () => {};
  let fail: (error: unknown) => void = () => {};
  const ended = new Promise<void>((resolve, reject) => {
    end = resolve;
    fail = reject;
  });
  const take = (input: Input): Promise<void> => owner.take(input).then(() => {}, fail);

  const agent = startAgent({
    root: layout.root,
    spool: layout.spool,
    config,
    cores: options.cores,
    gatherMs: GATHER_MS,
    send: (message) => take({ kind: 'site', site, messages: [message] }),
    mayAct: lease.seemsHeld,
    warn: progress.note,
  });
  const alarm = createAlarm(() => take({ kind: 'tick' }));
  owner.listener = {
    ...owner.listener,
    message: (message) => message.kind !== 'question' && agent.deliver(message),
    commit(after, commit) {
      progress.update(after, [commit]);
      alarm.set(commit.summary.wakeUs);
      if (hasEnded(commit.summary.status)) end();
    },
  };
  const inbox = new Inbox(layout.part(runId, 'inbox'));
  const stops = [
    repeat(INBOX_POLL_MS, async () => {
      await inbox.answerAll((request) => owner.send(request)).catch(fail);
      if (!lease.isHeld()) fail(new Error(`Another process has taken run "${runId}" over. Its jobs go on.`));
    }),
    repeat(PING_MS, async () => agent.deliver(pingOf(state.facts))),
  ];
  alarm.set(nextWake(state));
  agent.serve(run);

  try {
    await ended;
  } finally {
    for (const stop of stops) stop();
    alarm.set(undefined);
    await agent.stop();
  }
}

/** The wall clock may jump, or the host sleep, so a long wait is taken in parts. */
const MAX_WAIT_MS = 10_000;

function createAlarm(ring: () => void): { set(wakeUs: number | undefined): void } {
  let cancel: (() => void) | undefined;
  const set = (wakeUs: number | undefined): void => {
    cancel?.();
    if (wakeUs === undefined) return;
    const waitMs = Math.ceil((wakeUs - systemClock.nowUs()) / 1000);
    cancel = systemClock.after(Math.min(waitMs, MAX_WAIT_MS), () =>
      systemClock.nowUs() >= wakeUs ? ring() : set(wakeUs),
    );
  };
  return { set };
}

/** A step that throws could not find out, and is simply taken again. */
function repeat(everyMs: number, step: () => Promise<void>): () => void {
  let isStopped = false;
  const next = (): void => {
    if (!isStopped) cancel = systemClock.after(everyMs, () => step().then(next, next));
  };
  let cancel: () => void;
  next();
  return () => {
    isStopped = true;
    cancel();
  };
}
