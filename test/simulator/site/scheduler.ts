import type { Account, JobRequest, Listed, Scheduler } from '../../../agent/executors/cluster/scheduler.ts';
import { sleep } from '../../../shared/clock.ts';
import { VALUE_MARK } from '../users/values.ts';
import type { Actor } from '../world/actor.ts';
import { Fault } from '../world/world.ts';
import { type Host, Wrapper } from './wrapper.ts';

interface Element {
  id: string;
  index: number;
  request: JobRequest;
  state: 'waiting' | 'running' | 'stuck';
  wrapper?: Wrapper;
}

/** The agent gives a launch three more jobs, and believes three listings. Past that, faults do change results. */
const MAX_STUCK = 3;
const MAX_EMPTY_LISTINGS = 2;

/** A batch scheduler with room for everything, whose jobs run the wrapper. */
export class FakeScheduler {
  readonly #elements = new Set<Element>();
  /** By job id and name. */
  readonly #accounts = new Map<string, Map<number, Account>>();
  readonly #keepsAccounts: boolean;
  readonly #maxQueueMs: number;
  readonly #ids: string[] = [];
  #stuck = 0;
  #emptyListings = 0;

  constructor(private readonly host: Host) {
    this.#keepsAccounts = host.world.random.chance(0.7);
    this.#maxQueueMs = host.world.random.pick([20, 500, 3000]);
  }

  viewOf(actor: Actor): Scheduler {
    const { world } = this.host;
    return {
      name: 'sge',
      submit: (request) =>
        actor.call(() => this.#submit(request)).catch(({ message }) => ({ kind: 'unknown', text: message })),
      list: async () => {
        const jobs = await actor.call(() => this.#list());
        if (world.strikes('listingHung')) await sleep(actor.clock, world.random.between(1000, 20_000));
        return jobs;
      },
      reason: () => actor.call(() => 'its host is unwell'),
      account: (id, name) => actor.call(() => new Map(this.#keepsAccounts ? this.#accounts.get(`${id} ${name}`) : [])),
      delete: (id, indexes) => actor.call(() => this.#delete(id, indexes)).catch(() => {}),
      elementId: (id, index) => `${id}.${index}`,
    };
  }

  #submit(request: JobRequest): Awaited<ReturnType<Scheduler['submit']>> {
    const { world } = this.host;
    const words = JSON.stringify(request);
    world.expect(!words.includes(VALUE_MARK), '9: the scheduler sees no value', () => words);
    if (world.strikes('queueFull')) return { kind: 'full', text: 'too many jobs' };
    const hasFailed = world.strikes('submitFailed');
    if (hasFailed && world.random.chance(0.5)) throw new Fault('the submit timed out');
    const id = this.#nextId();
    this.#accounts.set(`${id} ${request.name}`, new Map());
    world.say(() => `submit ${id} ${request.name} of ${request.size}`);
    for (let index = 1; index <= request.size; index++) this.#enqueue({ id, index, request, state: 'waiting' });
    if (hasFailed) throw new Fault('the submit timed out');
    return { kind: 'accepted', id };
  }

  #nextId(): string {
    const free = this.#ids.findLast((id) => ![...this.#elements].some((element) => element.id === id));
    if (free && this.host.world.strikes('idReused')) return free;
    const id = String(100 + this.#ids.length);
    this.#ids.push(id);
    return id;
  }

  #enqueue(element: Element): void {
    const { world } = this.host;
    this.#elements.add(element);
    element.state = 'waiting';
    world.timeline.after(world.random.between(1, this.#maxQueueMs), () => {
      if (!this.#elements.has(element)) return;
      element.state = this.#stuck < MAX_STUCK && world.strikes('jobStuck') ? 'stuck' : 'running';
      if (element.state === 'stuck') this.#stuck++;
      else void this.#run(element);
    });
  }

  async #run(element: Element): Promise<void> {
    const { id, index, request } = element;
    element.wrapper = new Wrapper(this.host, `${id}.${index}`);
    const end = await element.wrapper.run(request.command, index);
    element.wrapper = undefined;
    if (end === 'requeued') this.#enqueue(element);
    else this.#end(element, end);
  }

  #end(element: Element, end: Account['end']): void {
    this.host.world.say(() => `job ${element.id}.${element.index} ${end}`);
    this.#elements.delete(element);
    this.#accounts.get(`${element.id} ${element.request.name}`)?.set(element.index, { end, text: end });
  }

  #list(): Listed[] {
    const { world } = this.host;
    if (world.strikes('listingFailed')) throw new Fault('the master does not answer');
    if (this.#emptyListings < MAX_EMPTY_LISTINGS && world.strikes('listingEmpty')) {
      this.#emptyListings++;
      return [];
    }
    return [...this.#elements].map(({ id, index, request: { name }, state }) => {
      return { id, name, indexes: [index], state, detail: state };
    });
  }

  #delete(id: string, indexes: number[]): void {
    this.host.world.say(() => `delete ${id}.${indexes}`);
    for (const element of this.#elements) {
      if (element.id !== id || !indexes.includes(element.index)) continue;
      if (element.wrapper) element.wrapper.delete();
      else this.#end(element, 'deleted');
    }
  }
}
