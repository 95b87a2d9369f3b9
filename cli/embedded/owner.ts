import { existsSync, rmSync } from 'node:fs';
import { systemClock } from '../../shared/clock.ts';
import type { Layout } from '../../shared/files/layout.ts';
import type { Lease } from '../../shared/files/lease.ts';
import { type OwnedLog, ownLog } from '../../shared/files/owned-log.ts';
import { createFileSnapshots } from '../../shared/files/snapshots.ts';
import { createFileTraces } from '../../shared/files/traces.ts';
import type { Notice, Reply, Request } from '../../shared/protocol/commands.ts';
import type { ToSite } from '../../shared/protocol/orders.ts';
import type { Input } from '../../shared/run/decide.ts';
import type { Commit } from '../../shared/run/events.ts';
import type { RunState } from '../../shared/run/state.ts';
import { type Advance, createAdvance } from '../../shared/services/advance.ts';
import { compact } from '../../shared/services/compact.ts';
import { dispatch } from '../../shared/services/dispatch.ts';
import { catchUp, fromSnapshot } from '../../shared/services/load.ts';

export interface Listener {
  commit(state: RunState, commit: Commit): void;
  message(message: ToSite): void;
  notices(notices: Notice[]): void;
  warn(line: string): void;
}

const TRACE_DELAY_MS = 500;

/** The process that holds an embedded run's lease: the four services, wired to files and to each other. */
export class Owner {
  readonly layout: Layout;
  readonly runId: string;
  readonly lease: Lease;
  state: RunState | undefined;
  listener: Partial<Listener> = {};
  readonly #log: OwnedLog;
  readonly #advance: Advance;
  readonly #warm = new Map<string, RunState>();
  readonly #ports = {
    sites: { send: async (_site: string, message: ToSite) => this.listener.message?.(message) },
    notifier: { notify: async (notices: Notice[]) => this.listener.notices?.(notices) },
  };
  #cancelTrace: (() => void) | undefined;
  #tracing: Promise<void> = Promise.resolve();
  #traceTrouble: string | undefined;

  static async open(layout: Layout, runId: string, lease: Lease): Promise<Owner> {
    try {
      const owner = new Owner(layout, runId, lease);
      const snapshot = await fromSnapshot({ log: owner.#log, snapshots: createFileSnapshots(layout) }, runId);
      owner.state = await catchUp(owner.#log, runId, snapshot);
      if (owner.state) owner.#warm.set(runId, owner.state);
      return owner;
    } catch (error) {
      lease.release();
      throw error;
    }
  }

  private constructor(layout: Layout, runId: string, lease: Lease) {
    this.layout = layout;
    this.runId = runId;
    this.lease = lease;
    this.#log = ownLog(layout, runId, lease);
    const snapshots = createFileSnapshots(layout);
    const ports = { log: this.#log, clock: systemClock, sites: this.#ports.sites, snapshots, isOnlyWriter: true };
    this.#advance = createAdvance(ports, this.#warm);
  }

  async take(input: Input): Promise<Reply | undefined> {
    const { reply, commits, state } = await this.#advance(this.runId, input);
    this.state = state;
    for (const commit of commits) {
      await dispatch(this.#ports, commit);
      if (state) this.listener.commit?.(state, commit);
      this.#cancelTrace ??= systemClock.after(TRACE_DELAY_MS, () => this.#writeTrace());
    }
    return reply;
  }

  async send(request: Request): Promise<Reply> {
    const reply = await this.take({ kind: 'request', request });
    if (!reply) throw new Error('A request had no reply.');
    return reply;
  }

  async close(): Promise<void> {
    await this.#writeTrace();
    this.#log.close();
    // A first start that was refused leaves nothing behind.
    const isEmpty = this.lease.number === 1 && !existsSync(this.layout.part(this.runId, 'log')) && this.lease.isHeld();
    this.lease.release();
    if (isEmpty) rmSync(this.layout.run(this.runId), { recursive: true, force: true });
  }

  /** A failure to write it never fails the run. The next write, by this owner or a later one, makes up for it. */
  #writeTrace(): Promise<void> {
    this.#cancelTrace?.();
    this.#cancelTrace = undefined;
    this.#tracing = this.#tracing
      .then(() => compact({ log: this.#log, traces: createFileTraces(this.layout) }, this.runId))
      .catch(({ message, code = message }) => {
        if (code !== this.#traceTrouble) {
          this.listener.warn?.(`Cannot write the trace: ${message}. "headwater trace ${this.runId}" still prints it.`);
        }
        this.#traceTrouble = code;
      });
    return this.#tracing;
  }
}
