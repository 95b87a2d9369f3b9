import type { ExecutorName, Order, Ping, RunRef, Sync } from '../shared/protocol/orders.ts';
import { errorMessage } from './errors.ts';
import type { Executor } from './executors/executor.ts';
import { Pace, SLICE_MS } from './pace.ts';
import { ServedRun } from './served-run.ts';
import { liveRuns } from './spool/run-spool.ts';
import { Troubles } from './troubles.ts';
import type { Site, World } from './world.ts';

const POLL_MS = 200;
/** How long a full round waits for a file that has not shown yet. */
const PATIENCE_MS = 10_000;

/** Serves a site's runs. It holds nothing that a hello and the spool would not give its successor. */
export class Agent {
  readonly #site: Site;
  readonly #runs = new Map<string, ServedRun>();
  readonly #executors = new Map<ExecutorName, Executor>();
  readonly #loading = new Map<ExecutorName, Promise<Executor>>();
  readonly #pace: Pace;
  #chores: Generator<void> | undefined;
  #isStopped = false;

  constructor(private readonly world: World) {
    this.#site = {
      ...world,
      troubles: new Troubles(world.clock, world.warn),
      executors: this.#executors,
      loadExecutor: (name) => this.#loadExecutor(name),
      isBacklogged: () => [...this.#executors.values()].some((executor) => executor.isBacklogged()),
    };
    this.#pace = new Pace(world.clock, POLL_MS, () => this.#poll());
  }

  deliver(message: Order | Sync | Ping): void {
    try {
      if (!this.#runs.has(message.run.uid)) {
        // No hello of ours is open, so it answers a predecessor's.
        if (message.kind === 'sync' && message.ended) return;
        this.serve(message.run);
      }
      this.#runs.get(message.run.uid)?.session.deliver(message);
    } catch (error) {
      this.world.warn(`Passing over a message for the run ${message.run.id}: ${errorMessage(error)}.`);
    }
  }

  /** Says hello. */
  serve(run: RunRef): void {
    if (this.#isStopped) return;
    const served = this.#runs.get(run.uid) ?? new ServedRun(this.#site, run, () => this.#runs.delete(run.uid));
    this.#runs.set(run.uid, served);
    this.#pace.wake();
    served.session.hello();
  }

  /** Serves every run in the spool that has not ended. If the spool cannot be read, each run's next ping does that. */
  serveSpooled(): void {
    const { files, spool, troubles } = this.#site;
    for (const run of troubles.attempt('read the spool', () => liveRuns(files, spool)) ?? []) {
      if (!this.#runs.has(run.uid)) this.serve(run);
    }
  }

  /** After an outage: launches nothing of a run until it has been synced again. */
  doubt(): void {
    for (const served of this.#runs.values()) served.session.hello();
  }

  /** Resolves once a full round is done and reported. Messages must go on being delivered meanwhile. */
  async quiet(): Promise<void> {
    const each = (work: (served: ServedRun) => unknown) => Promise.all([...this.#runs.values()].map(work));
    await each((served) => served.session.settled());
    await this.#settle();
    Array.from(this.#allChores());
    await Promise.all([...this.#executors.values()].map((executor) => executor.round()));
    await this.#settle();
    await each((served) => served.session.outbox?.flush());
  }

  trouble(): string | undefined {
    return (
      [...this.#executors.values()].map((executor) => executor.trouble()).find(Boolean) ?? this.#site.troubles.current()
    );
  }

  /** Sends what it has gathered, and leaves jobs running. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#pace.stop();
    await Promise.all([...this.#loading.values()].map(async (executor) => (await executor).stop()));
    await Promise.all([...this.#runs.values()].map((served) => served.stop()));
    this.#runs.clear();
  }

  async #settle(): Promise<void> {
    let cancel = () => {};
    const patience = new Promise<void>((resolve) => {
      cancel = this.world.clock.after(PATIENCE_MS, resolve);
    });
    await Promise.race([patience, Promise.all([...this.#runs.values()].map((served) => served.settled()))]);
    cancel();
  }

  #poll(): boolean {
    const { clock } = this.world;
    const untilMs = clock.elapsedMs() + SLICE_MS;
    this.#chores ??= this.#allChores();
    while (this.#chores && clock.elapsedMs() < untilMs) {
      if (this.#chores.next().done) this.#chores = undefined;
    }
    return this.#runs.size > 0;
  }

  *#allChores(): Generator<void> {
    for (const served of this.#runs.values()) yield* served.chores();
  }

  #loadExecutor(name: ExecutorName): Promise<Executor> {
    if (this.#isStopped) return Promise.reject(new Error('the agent has stopped'));
    const loading =
      this.#loading.get(name) ??
      this.world.createExecutor(name).then((executor) => {
        this.#executors.set(name, executor);
        return executor;
      });
    this.#loading.set(name, loading);
    return loading;
  }
}
