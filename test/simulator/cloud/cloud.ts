import type { Reply, Request } from '../../../shared/protocol/commands.ts';
import type { Order, Ping, Sync, ToSite } from '../../../shared/protocol/orders.ts';
import type { FromSite } from '../../../shared/protocol/reports.ts';
import type { Input } from '../../../shared/run/decide.ts';
import { type Commit, hasEnded } from '../../../shared/run/events.ts';
import { snapshotOf } from '../../../shared/run/snapshot.ts';
import { createAdvance } from '../../../shared/services/advance.ts';
import { compact } from '../../../shared/services/compact.ts';
import { dispatch, needsDispatch } from '../../../shared/services/dispatch.ts';
import { type SweepPorts, sweep } from '../../../shared/services/sweep.ts';
import { checkAgreement } from '../checks/agreement.ts';
import { Actor } from '../world/actor.ts';
import { Fault, RUN, SITE, type World } from '../world/world.ts';
import { Stores } from './stores.ts';

export const SWEEP_MS = 5000;

interface Instance {
  actor: Actor;
  ports: SweepPorts;
}

/** The production services, wired as the handlers wire them. Any number of instances may run at once. */
export class Cloud {
  readonly stores: Stores;
  readonly #idle: Instance[] = [];
  readonly #reports: FromSite[] = [];

  constructor(
    private readonly world: World,
    private readonly toSite: (message: Order | Sync | Ping) => void,
    onCommit: (commit: Commit) => void,
  ) {
    this.stores = new Stores(world, (commit) => {
      onCommit(commit);
      this.#stream(commit);
    });
    this.#sweepSoon();
  }

  async control(request: Request): Promise<Reply> {
    const { reply } = await this.#invoke((ports) => this.#advance(ports, { kind: 'request', request }));
    return reply as Reply;
  }

  report(message: FromSite): void {
    const { world } = this;
    world.post(message, (received) => {
      if (this.#reports.push(received) > 1) return;
      world.timeline.after(world.random.between(1, 30), () => this.#hear(this.#reports.splice(0)));
    });
  }

  /** Whether the traces claim to be up to date. */
  isAtRest(): boolean {
    const { commits, traces, publishedAttempt } = this.stores;
    return traces.get(publishedAttempt)?.sequence === commits.length;
  }

  #hear(messages: FromSite[]): void {
    const { world } = this;
    world.say(() => `core < ${JSON.stringify(messages.map((message) => ({ ...message, run: undefined })))}`);
    this.#invoke((ports) => this.#advance(ports, { kind: 'site', site: SITE, messages })).catch(() =>
      world.timeline.after(1000, () => this.#hear(messages)),
    );
  }

  #stream(commit: Commit): void {
    const notifier = { notify: async () => {} };
    if (!needsDispatch(commit)) return;
    this.world.post(commit.sequence, () => {
      this.#inBackground(({ sites }) => dispatch({ sites, notifier }, commit));
      if (hasEnded(commit.summary.status)) this.#inBackground((ports) => compact(ports, RUN));
    });
  }

  #sweepSoon(): void {
    this.world.timeline.after(SWEEP_MS, () => {
      this.#sweepSoon();
      this.#inBackground(async (ports) => {
        for (const { error } of await sweep(ports)) this.world.caught(error);
      });
    });
  }

  async #advance({ advance }: SweepPorts, input: Input) {
    const { world, stores } = this;
    const outcome = await advance(RUN, input);
    const { state } = outcome;
    // These runs are too small for the writer to take snapshots of its own accord.
    if (state && world.random.chance(0.02)) stores.snapshot = JSON.stringify(snapshotOf(state));
    if (state && world.random.chance(0.015)) checkAgreement(world, state, stores.commits);
    return outcome;
  }

  #inBackground(work: (ports: SweepPorts) => Promise<unknown>): void {
    this.#invoke(work).catch(() => {});
  }

  async #invoke<Result>(work: (ports: SweepPorts) => Promise<Result>): Promise<Result> {
    const { world } = this;
    const [instance = this.#coldStart()] = this.#idle.splice(world.random.chance(0.9) ? -1 : 0, 1);
    try {
      return await new Promise((resolve, reject) => {
        instance.actor.onDeath = () => reject(new Fault('the function crashed'));
        work(instance.ports).then(resolve, reject);
      });
    } catch (error) {
      world.caught(error);
      throw error;
    } finally {
      if (instance.actor.isAlive) this.#idle.push(instance);
    }
  }

  #coldStart(): Instance {
    const actor = new Actor(this.world, 'handlerCrashed');
    const send = (_: string, message: ToSite) =>
      actor.call(() => this.world.post(message as Order | Sync | Ping, this.toSite));
    const ports = { ...this.stores.viewOf(actor), clock: actor.clock, sites: { send } };
    return { actor, ports: { ...ports, advance: createAdvance(ports) } };
  }
}
