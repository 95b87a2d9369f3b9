import type { ExecutorName, Heard, Launch, Order, RunRef, Sync, Work } from '../shared/protocol/orders.ts';
import type { Report } from '../shared/protocol/reports.ts';
import type { Task } from '../shared/workflow/workflow.ts';
import { type Admission, admit } from './admission.ts';
import { Errands } from './errands.ts';
import type { Executor } from './executors/executor.ts';
import { Session, type Worker } from './session/session.ts';
import type { Setting } from './spool/record.ts';
import { RunSpool } from './spool/run-spool.ts';
import type { RunContext } from './tries/context.ts';
import { OpenTries } from './tries/open-tries.ts';
import { Try } from './tries/try.ts';
import type { Site } from './world.ts';

/** What a sync settled. */
interface Terms {
  setting: Setting;
  admission: Admission;
  errands: Errands;
  executor: ExecutorName;
  /** The batch that tells of a failure which stops the run. Orders written before it was heard are void. */
  halt?: Heard;
}

/** One run, as its site carries it out. */
export class ServedRun implements Worker, RunContext {
  readonly session: Session;
  readonly folder: string;
  readonly #spool: RunSpool;
  readonly #tries: OpenTries;
  readonly #pending = new Set<Promise<void>>();
  /** Filesystem work that has to be tried again. */
  #owed: [doing: string, work: () => void][] = [];
  #terms: Terms | undefined;

  constructor(
    readonly site: Site,
    readonly run: RunRef,
    private readonly onEnd: () => void,
  ) {
    this.#spool = new RunSpool(site.files, site.spool, run);
    this.folder = this.#spool.folder;
    this.#tries = new OpenTries(this);
    this.session = new Session(site, run, this);
  }

  get setting(): Setting {
    return this.#settled().setting;
  }

  async prepare(sync: Sync): Promise<() => void> {
    const { site, run } = this;
    const { info } = sync;
    if (sync.ended) return () => {};
    const executor = info.executor ?? site.config.executor;
    this.#spool.open(info, site.config);
    const admission = await admit(site, this.#spool, info);
    await Promise.all([site.loadExecutor('local'), site.loadExecutor(executor)]);
    return () => {
      const { workdir, bounds } = admission;
      const setting = { run, info, workdir, spool: this.#spool, texts: new Map(), config: site.config };
      const { outbox } = this.session;
      if (outbox)
        this.#terms = {
          setting,
          admission,
          executor,
          errands: new Errands(site, outbox, this.folder, workdir, bounds),
        };
      this.#takeOn(sync);
    };
  }

  obey(order: Order): void {
    const { halt } = this.#settled();
    const fresh = this.#open(order);
    const isVoid = halt && (order.heard.session < halt.session || order.heard.batch < halt.batch);
    this.#carryOut(order, fresh, isVoid ? fresh : []);
  }

  finish(): void {
    for (const entry of this.#tries.all()) entry.forget();
    this.site.troubles.attempt('write to the spool', () => this.#spool.close());
    this.onEnd();
  }

  /** One pass over all that has to be polled or repeated, yielding after each step. Local tries are polled apart. */
  *chores(): Generator<void> {
    const { troubles } = this.site;
    for (const [doing, work] of this.#owed.splice(0)) this.insist(doing, work);
    // Nothing can start without it, and a sync makes it again.
    if (this.session.isCurrent && troubles.attempt('read the spool', () => this.#spool.isThere()) === false)
      this.session.hello();
    this.#tries.withdraw(this.#tries.all((entry) => entry.recall));
    const remote = this.#tries.all((entry) => entry.executorName !== 'local');
    const queued = remote.filter((entry) => !entry.claim);
    const started = remote.filter((entry) => entry.claim);
    for (const entry of [
      ...(troubles.attempt('read the spool', () => this.#tries.findClaimed(queued)) ?? []),
      ...started,
    ]) {
      entry.refresh();
      yield;
    }
    yield* this.#terms?.errands.checkWatched() ?? [];
  }

  /** Resolves when the work in hand is done. */
  async settled(): Promise<void> {
    await Promise.all(this.#pending);
  }

  async stop(): Promise<void> {
    await this.session.outbox?.flush();
    this.session.close();
    for (const entry of this.#tries.all()) entry.suspend();
  }

  mayStart(): boolean {
    return this.session.isCurrent && this.site.mayAct();
  }

  withExecutor(name: ExecutorName, use: (executor: Executor) => void): void {
    const executor = this.site.executors.get(name);
    if (executor) use(executor);
    else this.track(this.site.loadExecutor(name).then(use));
  }

  report(report: Report): void {
    this.session.outbox?.report(report);
  }

  close(launch: Launch, report: Report): void {
    const { outbox } = this.session;
    this.#tries.delete(launch.id);
    const batch = outbox?.report(report);
    if (!launch.stopsRun || report.kind !== 'ended' || !report.failure) return;
    if (outbox && batch) this.#settled().halt = { session: outbox.session, batch };
    this.#tries.withdraw(this.#tries.all((entry) => !entry.recall));
  }

  noteAddition(launch: number, ask: string, tasks: Task[]): void {
    if (this.#terms?.admission.whyRefused) this.#spool.keepAddition(`${launch}.${ask}`, tasks);
  }

  track(work: Promise<void>): void {
    const tracked = work.catch((error) => this.session.fail(`serve the run ${this.run.id}`, error));
    this.#pending.add(tracked);
    void tracked.then(() => this.#pending.delete(tracked));
  }

  insist(doing: string, work: () => void): void {
    if (!this.site.troubles.attempt(doing, () => [work()])) this.#owed.push([doing, work]);
  }

  /** Adopts what has started before it offers the rest, so that their cores count and their failures stop the run. */
  #takeOn(sync: Sync): void {
    const listed = new Set(sync.launches?.map((launch) => launch.id));
    for (const entry of this.#tries.all()) {
      if (listed.has(entry.launch.id)) continue;
      entry.forget();
      this.#tries.delete(entry.launch.id);
    }
    this.#open(sync);
    const tries = this.#tries.all();
    for (const entry of tries) entry.restart(sync.lines?.[entry.launch.id] ?? 0);
    const claimed = this.#tries.findClaimed(tries.filter((entry) => !entry.claim));
    for (const entry of [...tries.filter((other) => other.claim), ...claimed]) {
      if (!entry.refresh()) throw new Error(this.site.troubles.current());
    }
    const vanished = tries.filter((entry) => !entry.claim && sync.lines?.[entry.launch.id] !== undefined);
    this.#carryOut(sync, tries, vanished);
  }

  #open({ texts = {}, launches = [] }: Work): Try[] {
    const { setting, executor } = this.#settled();
    for (const [id, text] of Object.entries(texts)) setting.texts.set(id, text);
    const fresh = launches
      .filter((launch) => !this.#tries.get(launch.id))
      .map((launch) => new Try(this, launch, launch.placement?.executor ?? executor));
    for (const entry of fresh) this.#tries.add(entry);
    return fresh;
  }

  #carryOut(work: Work, offered: Try[], voided: Try[]): void {
    const { errands } = this.#settled();
    const named = (ids: number[] = []) => ids.flatMap((id) => this.#tries.get(id) ?? []);
    const doomed = named(work.kill);
    for (const entry of doomed) entry.kill();
    this.#tries.withdraw([...voided, ...named(work.withdraw), ...doomed]);
    for (const entry of offered) if (entry.needsOffering) this.#offer(entry);
    for (const answer of work.answers ?? []) this.#tries.get(answer.launch)?.answer(answer);
    if (work.look) this.track(errands.look(work.look));
    if (work.watch) this.track(errands.watch(work.watch));
  }

  #offer(entry: Try): void {
    const { admission, setting } = this.#settled();
    const decide = (refusal: string | undefined) => {
      if (!refusal) return entry.offer();
      this.insist('refuse a launch', () => {
        entry.end({ kind: 'refused', cause: refusal });
        if (!entry.isClosed && !entry.claim) throw new Error('the spool cannot be written');
      });
    };
    if (admission.refusal || !admission.whyRefused) {
      decide(admission.refusal);
      return;
    }
    const script = setting.texts.get(entry.launch.script) ?? '';
    this.track(admission.whyRefused(entry.launch, script, this.#spool.additions()).then(decide));
  }

  #settled(): Terms {
    if (!this.#terms) throw new Error('there is no work before the first sync');
    return this.#terms;
  }
}
