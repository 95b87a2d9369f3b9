import { Agent } from '../../../agent/agent.ts';
import { ClusterExecutor } from '../../../agent/executors/cluster/cluster.ts';
import { defaultSiteConfig, type SiteConfig } from '../../../agent/site/config.ts';
import type { Order, Ping, Sync } from '../../../shared/protocol/orders.ts';
import type { FromSite } from '../../../shared/protocol/reports.ts';
import { Actor } from '../world/actor.ts';
import type { World } from '../world/world.ts';
import { type Disk, MAX_LAG_MS } from './disk.ts';
import type { FakeScheduler } from './scheduler.ts';

const LEASE_MS = 4000;
/** What an agent may warn of without anything being wrong with it. */
const EXPECTED_WARNING = /simulated|the lease is in doubt/;

/** Keeps a site served: an agent that dies gets a successor, and so does one that stays frozen past its lease. */
export class Agents {
  readonly #running = new Map<Actor, Agent>();
  readonly #config: SiteConfig;
  #holder: Actor | undefined;

  constructor(
    private readonly world: World,
    private readonly disk: Disk,
    private readonly scheduler: FakeScheduler,
    private readonly send: (message: FromSite) => void,
  ) {
    const limits = { maxJobs: world.random.pick([1, 3, 100, 100]), arraySize: world.random.pick([2, 100]) };
    const times = { pollMinMs: 500, pollMaxMs: 4000, graceMs: MAX_LAG_MS * 2 };
    this.#config = { ...defaultSiteConfig, executor: 'sge', ...limits, ...times };
    this.#start();
  }

  /** Whichever agent is polling takes the message, even one that is about to learn that it has been replaced. */
  deliver(message: Order | Sync | Ping): void {
    const { world } = this;
    const awake = [...this.#running].filter(([actor]) => actor.frozenUntilMs <= world.nowMs);
    if (awake.length === 0)
      return void world.timeline.after(world.random.between(500, 2000), () => this.deliver(message));
    world.say(() => `agent < ${JSON.stringify({ ...message, run: undefined, info: undefined, texts: undefined })}`);
    world.random.pick(awake)[1].deliver(message);
  }

  #start(): void {
    const { world } = this;
    const actor = new Actor(world, 'agentCrashed');
    const host = `login-${world.random.id()}`;
    const warn = (message: string) => {
      world.say(() => `${host}: ${message}`);
      world.expect(EXPECTED_WARNING.test(message), 'the agent warns only of faults', () => message);
    };
    const surroundings = {
      files: this.disk.viewOf(actor),
      clock: actor.clock,
      randomId: () => world.random.id(),
      warn,
    };
    const agent = new Agent({
      ...surroundings,
      ...{ host, root: '/site', spool: '/site/spool', config: this.#config, gatherMs: world.random.pick([0, 500]) },
      send: (message) => {
        if (actor.isAlive && world.strikes('agentFrozen')) this.#freeze(actor);
        return actor.call(() => this.send(message));
      },
      // A frozen agent may have checked its lease just before it froze.
      mayAct: () => this.#holder === actor || world.nowMs <= actor.frozenUntilMs,
      createExecutor: async () =>
        new ClusterExecutor(this.#config, { ...surroundings, environment: {} }, () => this.scheduler.viewOf(actor)),
    });
    actor.onDeath = () => {
      this.#running.delete(actor);
      world.timeline.after(world.random.between(10, 5000), () => this.#replace(actor));
    };
    world.say(() => `${host} takes the lease`);
    this.#holder = actor;
    this.#running.set(actor, agent);
    agent.serveSpooled();
  }

  #freeze(actor: Actor): void {
    const { timeline, random } = this.world;
    const frozenMs = random.between(100, LEASE_MS * 4);
    actor.frozenUntilMs = timeline.nowMs + frozenMs;
    if (frozenMs < LEASE_MS) return;
    timeline.after(LEASE_MS, () => this.#replace(actor));
    timeline.after(frozenMs + 1000, () => {
      void this.#running.get(actor)?.stop();
      this.#running.delete(actor);
    });
  }

  #replace(actor: Actor): void {
    if (this.#holder === actor) this.#start();
  }
}
