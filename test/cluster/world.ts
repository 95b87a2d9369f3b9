import { vi } from 'vitest';
import { ClusterExecutor } from '../../agent/executors/cluster/cluster.ts';
import type { Account, JobRequest, Listed, Scheduler, SubmitOutcome } from '../../agent/executors/cluster/scheduler.ts';
import type { Claim, Ticket } from '../../agent/executors/executor.ts';
import type { Files } from '../../agent/files.ts';
import { defaultSiteConfig, type SiteConfig } from '../../agent/site/config.ts';
import { readManifest } from '../../agent/spool/manifest.ts';
import { type Clock, systemClock } from '../../shared/clock.ts';
import type { Launch } from '../../shared/protocol/orders.ts';
import type { Failure, Usage } from '../../shared/protocol/reports.ts';

/** A launch as its status file and its reports show it. */
export interface Fate {
  launch: Launch;
  folder: string;
  /** The job that claimed it. */
  claim?: string;
  hasExited?: boolean;
  /** The agent's host does not see its status file yet. */
  isHidden?: boolean;
  isOver?: boolean;
  failure?: Failure;
  usage?: Usage;
  submitted: string[];
  delays: string[];
}

export interface Job extends Listed {
  launches: number[];
}

/** The cluster executor between a scripted scheduler and a scripted agent. It needs vitest's fake timers. */
export class World {
  readonly files = memoryFiles();
  readonly fates: Fate[] = [];
  /** Each element in the queue, by its id. */
  readonly queue = new Map<string, Job>();
  readonly accounts = new Map<string, Account>();
  readonly requests: JobRequest[] = [];
  readonly deleted: string[] = [];
  readonly tickets = new Map<Fate, Ticket>();
  readonly scheduler: Scheduler;
  readonly site: SiteConfig;
  executor: ClusterExecutor;
  listings = 0;
  mayStart = true;
  #lastId = 0;
  readonly #timers: (() => void)[] = [];

  constructor(site: Partial<SiteConfig> = {}) {
    this.site = { ...defaultSiteConfig, ...site };
    this.scheduler = {
      name: 'sge',
      submit: async (request) => this.accept(request),
      list: async () => {
        this.listings++;
        return structuredClone([...this.queue.values()]);
      },
      reason: async () => undefined,
      account: async (id) =>
        new Map(
          [...this.accounts].flatMap(([job, account]) =>
            job.startsWith(`${id}.`) ? [[Number(job.split('.')[1]), account]] : [],
          ),
        ),
      delete: async (id, indexes) => {
        for (const index of indexes) if (this.queue.delete(`${id}.${index}`)) this.deleted.push(`${id}.${index}`);
      },
      elementId: (id, index) => `${id}.${index}`,
    };
    this.executor = this.#newExecutor();
  }

  accept(request: JobRequest): SubmitOutcome {
    const id = `${this.requests.push(request)}`;
    const [manifest = '', pack] = request.command.slice(-2);
    const all = readManifest(this.files, manifest);
    for (let index = 1; index <= request.size; index++) {
      const launches = all.slice((index - 1) * Number(pack), index * Number(pack));
      const job: Job = { id, name: request.name, indexes: [index], state: 'waiting', detail: 'qw', launches };
      this.queue.set(`${id}.${index}`, job);
    }
    return { kind: 'accepted', id };
  }

  offer(count: number, launch: Partial<Launch> = {}, folder = '/spool/run'): Fate[] {
    return Array.from({ length: count }, () => {
      const id = this.fates.length;
      const whole = { id, node: `task[${id}]`, try: 1, script: 's', cpus: 1, ...launch };
      const fate: Fate = { launch: whole, folder, submitted: [], delays: [] };
      this.fates.push(fate);
      this.executor.offer(this.#newTicket(fate));
      return fate;
    });
  }

  /** The job claims the next of its launches. */
  start(element: string): Fate {
    const job = this.job(element);
    job.state = 'running';
    const fate = job.launches.map((id) => this.fates[id]).find((fate) => !fate?.claim && !fate?.isOver) as Fate;
    fate.claim = element;
    this.tickets.get(fate)?.refresh();
    return fate;
  }

  exit(fate: Fate): void {
    fate.hasExited = true;
    this.tickets.get(fate)?.refresh();
  }

  /** Runs a job to its end. */
  run(element: string): void {
    for (const id of this.job(element).launches) {
      if (!this.fates[id]?.claim && !this.fates[id]?.isOver) this.exit(this.start(element));
    }
    this.queue.delete(element);
  }

  withdraw(fate: Fate): void {
    fate.isOver = true;
    this.executor.release(this.ticket(fate));
  }

  /** The report of its end was lost, so the core hands it out again. */
  reopen(fate: Fate): void {
    Object.assign(fate, { isOver: undefined, failure: undefined });
    this.#newTicket(fate).refresh();
  }

  /** The agent is killed, and after a while another starts. */
  async restart(awayMs = 0): Promise<void> {
    for (const cancel of this.#timers.splice(0)) cancel();
    await this.pass(awayMs);
    this.executor = this.#newExecutor();
    for (const fate of this.fates.filter(({ isOver }) => !isOver)) {
      const ticket = this.#newTicket(fate);
      ticket.refresh();
      if (!ticket.claim) this.executor.offer(ticket);
    }
  }

  async pass(durationMs: number): Promise<void> {
    await vi.advanceTimersByTimeAsync(durationMs);
  }

  job(element: string): Job {
    return this.queue.get(element) as Job;
  }

  ticket(fate: Fate): Ticket {
    return this.tickets.get(fate) as Ticket;
  }

  #newExecutor(): ClusterExecutor {
    const bornMs = systemClock.elapsedMs();
    const clock: Clock = {
      nowUs: systemClock.nowUs,
      elapsedMs: () => systemClock.elapsedMs() - bornMs,
      after: (delayMs, callback) => {
        const cancel = systemClock.after(delayMs, callback);
        this.#timers.push(cancel);
        return cancel;
      },
    };
    const surroundings = { files: this.files, clock, randomId: () => `${++this.#lastId}`, warn() {} };
    return new ClusterExecutor(this.site, { ...surroundings, environment: {} }, () => this.scheduler);
  }

  #newTicket(fate: Fate): Ticket {
    const { executor } = this;
    const close = () => {
      fate.isOver = true;
      executor.release(ticket);
    };
    const ticket = {
      run: { id: 'run', uid: 'run' },
      folder: fate.folder,
      launch: fate.launch,
      claim: undefined as Claim | undefined,
      mayStart: () => this.mayStart,
      record: () => `${fate.launch.id}\n`,
      submitted: (job: string) => void fate.submitted.push(job),
      delayed: (reason: string) => void (fate.delays.at(-1) === reason || fate.delays.push(reason)),
      withdraw: () => {
        if (!fate.claim) this.withdraw(fate);
      },
      refresh() {
        if (fate.isOver || fate.isHidden) return true;
        if (fate.claim && !ticket.claim) {
          ticket.claim = { job: fate.claim } as Claim;
          executor.follow(ticket);
        }
        if (fate.hasExited) close();
        return true;
      },
      end(failure: Failure, usage?: Usage) {
        ticket.refresh();
        if (fate.isOver) return;
        Object.assign(fate, { failure, usage });
        close();
      },
    };
    this.tickets.set(fate, ticket);
    return ticket;
  }
}

function memoryFiles(): Files {
  const contents = new Map<string, Buffer>();
  return {
    read: (path, offset) => contents.get(path)?.subarray(offset),
    stat: (path) =>
      contents.has(path) ? { isFolder: false, size: contents.get(path)?.length ?? 0, modifiedNs: 0n } : undefined,
    list: (folder) =>
      [...contents.keys()].flatMap((path) => (path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : [])),
    makeFolder() {},
    write: (path, content) => void contents.set(path, Buffer.from(content)),
    create: (path, content) => !contents.has(path) && Boolean(contents.set(path, Buffer.from(content))),
    remove: (path) => void contents.delete(path),
  };
}
