import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import type { Agent } from '../../agent/agent.ts';
import { defaultSiteConfig, type SiteConfig } from '../../agent/site/config.ts';
import { outputPath, statusPath } from '../../agent/spool/layout.ts';
import { startAgent } from '../../agent/start.ts';
import { textIdOf } from '../../shared/digest.ts';
import type { Launch, Order, RunInfo, Work } from '../../shared/protocol/orders.ts';
import type { Batch, FromSite, Report } from '../../shared/protocol/reports.ts';
import { isAlive } from '../support/processes.ts';

export const RUN = { id: 'trial', uid: 'u1' };

export function until<Result>(check: () => Result): Promise<NonNullable<Exclude<Result, false>>> {
  return vi.waitUntil(check, { timeout: 120_000, interval: 5 }) as never;
}

export interface SiteOptions {
  spool?: string;
  cores?: number;
  gatherMs?: number;
  config?: Partial<SiteConfig>;
  info?: Partial<RunInfo>;
  ecflow?: true;
}

/** A real agent in a fresh folder, with the test in the part of the core: it keeps the open work and hears reports. */
export class TestSite {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'headwater-agent-')));
  readonly spool: string;
  readonly folder: string;
  readonly reports: Report[] = [];
  readonly batches: Batch[] = [];
  readonly warnings: string[] = [];
  agent!: Agent;
  session = 0;
  mayAct = true;
  /** Runs first for each message from the agent. It may throw, or return false to lose the message. */
  intercept: (message: FromSite) => unknown = () => true;
  readonly #texts: Record<string, string> = {};
  readonly #open = new Map<number, Launch>();
  readonly #lines: Record<number, number> = {};
  readonly #standing = { withdraw: [] as number[], kill: [] as number[], answers: [] as NonNullable<Work['answers']> };
  #orders = 0;
  #batch = 0;
  #nextId = 1;

  constructor(readonly options: SiteOptions = {}) {
    this.spool = join(this.root, options.spool ?? 'spool');
    this.folder = join(this.spool, RUN.uid);
    onTestFinished(async () => {
      await this.agent.stop();
      for (const report of this.reports) {
        if (report.kind === 'started' && this.#open.has(report.launch)) killGroup(Number(report.job));
      }
      // A wrapper may still be writing its last lines.
      await vi.waitFor(() => rmSync(this.root, { recursive: true, force: true }), { timeout: 60_000 });
    });
    this.start();
  }

  start(): void {
    this.agent = startAgent({
      root: this.root,
      spool: this.spool,
      config: { ...defaultSiteConfig, killGraceMs: 1000, ...this.options.config },
      cores: this.options.cores ?? 2,
      gatherMs: this.options.gatherMs ?? 0,
      send: async (message) => this.#hear(message),
      mayAct: () => this.mayAct,
      warn: (message) => this.warnings.push(message),
    });
    this.agent.serve(RUN);
  }

  text(content: string): string {
    this.#texts[textIdOf(content)] = content;
    return textIdOf(content);
  }

  /** Writes a launch, but does not order it. */
  define(script: string, fields: Partial<Launch> = {}): Launch {
    const id = this.#nextId++;
    return { id, node: `node${id}`, try: 1, script: this.text(script), cpus: 1, ...fields };
  }

  /** Commits an order, but does not deliver it. */
  write(work: Work & Partial<Order>): Order {
    for (const launch of work.launches ?? []) this.#open.set(launch.id, launch);
    this.#standing.withdraw.push(...(work.withdraw ?? []));
    this.#standing.kill.push(...(work.kill ?? []));
    this.#standing.answers.push(...(work.answers ?? []));
    return { kind: 'order', run: RUN, number: ++this.#orders, heard: this.#heard(), texts: this.#texts, ...work };
  }

  order(work: Work & Partial<Order>): void {
    this.agent.deliver(this.write(work));
  }

  ping(): void {
    this.agent.deliver({ kind: 'ping', run: RUN, number: this.#orders, heard: this.#heard() });
  }

  launch(script: string, fields?: Partial<Launch>): number {
    const launch = this.define(script, fields);
    this.order({ launches: [launch] });
    return launch.id;
  }

  async run(script: string, fields?: Partial<Launch>) {
    const id = this.launch(script, fields);
    return { ...(await this.heard(id, 'ended')), stdout: this.stdout(id) };
  }

  of<Kind extends Report['kind']>(launch: number, kind: Kind): Extract<Report, { kind: Kind }>[] {
    return this.reports.filter((report) => report.launch === launch && report.kind === kind) as never;
  }

  heard<Kind extends Report['kind']>(launch: number, kind: Kind): Promise<Extract<Report, { kind: Kind }>> {
    return until(() => this.of(launch, kind)[0]) as never;
  }

  stdout(launch: number): string {
    const path = outputPath(this.folder, launch, 'stdout');
    return existsSync(path) ? readFileSync(path, 'utf8') : '';
  }

  status(launch: number): string {
    return statusPath(this.folder, launch);
  }

  path(name: string): string {
    return join(this.root, name);
  }

  has(name: string): boolean {
    return existsSync(this.path(name));
  }

  read(name: string): string {
    return readFileSync(this.path(name), 'utf8');
  }

  put(name: string, content = ''): void {
    writeFileSync(this.path(name), content);
  }

  #heard() {
    return { session: this.session, batch: this.#batch };
  }

  #hear(message: FromSite): void {
    if (this.intercept(message) === false) return;
    if (message.kind === 'hello') this.#sync(message.nonce);
    else if (message.session === this.session && message.number === this.#batch + 1) this.#accept(message);
  }

  #accept(batch: Batch): void {
    this.#batch++;
    this.batches.push(batch);
    for (const report of batch.reports) {
      this.reports.push(report);
      if ('line' in report) this.#lines[report.launch] = report.line;
      if (report.kind === 'ended' || report.kind === 'withdrawn') this.#open.delete(report.launch);
    }
  }

  #sync(nonce: string): void {
    const { ecflow, info } = this.options;
    const workflow = {
      name: 'suite',
      params: {},
      tables: {},
      limits: {},
      onFailure: 'stop' as const,
      tasks: [],
      ecflow,
    };
    this.#batch = 0;
    this.agent.deliver({
      kind: 'sync',
      run: RUN,
      nonce,
      session: ++this.session,
      number: this.#orders,
      info: { workflow, workdir: '.', ...info },
      texts: this.#texts,
      launches: [...this.#open.values()],
      lines: { ...this.#lines },
      ...structuredClone(this.#standing),
    });
  }
}

/** Bash that blocks until the test makes that file, or is over. */
export function awaiting(name: string): string {
  return `until [[ -e ${name} || ! -d $PWD ]]; do sleep 0.01; done`;
}

function killGroup(pid: number): void {
  if (isAlive(pid)) process.kill(-pid, 'SIGKILL');
}
