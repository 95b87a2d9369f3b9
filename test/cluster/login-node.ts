import { chownSync, cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa, execaSync } from 'execa';
import { afterAll, beforeAll, type TestContext, vi } from 'vitest';
import { headwaterBin } from '../support/bin.ts';
import { parseTrace } from '../support/workspace.ts';
import type { RealScheduler } from './schedulers.ts';

/** Schedulers treat root's jobs differently, so under root the tests act as `nobody`. */
const account = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;

let shared = '';

/** Copies the build and Node to where an ordinary user can read them. Call it once in each test file. */
export function installForOrdinaryUser(): void {
  beforeAll(() => {
    shared = mkdtempSync(join(tmpdir(), 'headwater-cluster-'));
    cpSync(dirname(headwaterBin), join(shared, 'cli'), { recursive: true });
    cpSync(process.execPath, join(shared, 'node'));
    writeFileSync(join(shared, 'package.json'), '{ "type": "module" }');
    execaSync('chmod', ['-R', 'a+rX', shared]);
  });
  afterAll(() => rmSync(shared, { recursive: true, force: true, maxRetries: 5 }));
}

/** One user's folder on a real cluster. Each call of the scheduler's commands is recorded, and can be tampered with. */
export class LoginNode {
  readonly folder = mkdtempSync(join(shared, 'a b,c:$d-'));
  readonly env: Record<string, string>;
  readonly commands: { submit: string; list: string; delete: string };
  readonly #tools = mkdtempSync(join(shared, 'tools-'));
  readonly #context: TestContext;

  constructor(
    readonly scheduler: RealScheduler,
    context: TestContext,
    site: object = {},
  ) {
    this.#context = context;
    this.commands = {
      sge: { submit: 'qsub', list: 'qstat', delete: 'qdel' },
      slurm: { submit: 'sbatch', list: 'squeue', delete: 'scancel' },
    }[scheduler.executor];
    this.env = { ...scheduler.env, HOME: this.#tools, TOOLS: this.#tools, PATH: `${this.#tools}:${process.env.PATH}` };
    for (const folder of [this.folder, this.#tools]) if (account) chownSync(folder, account.uid, account.gid);
    this.intercept(this.commands.submit);
    this.intercept(this.commands.list);
    this.write('site.yaml', JSON.stringify({ executor: scheduler.executor, grace: '3s', poll_max: '2s', ...site }));
    context.onTestFailed(() => this.#deleteJobs());
  }

  /** Puts a bash script before one of the scheduler's commands. `real` calls that command. */
  intercept(command: string, script = 'real "$@"'): void {
    const real = execaSync('bash', ['-c', `type -P ${command}`]).stdout;
    const lines = ['#!/bin/bash', `real() { ${real} "$@"; }`, 'echo "$*" >>"$0.calls"', script];
    writeFileSync(join(this.#tools, command), `${lines.join('\n')}\n`, { mode: 0o755 });
  }

  callsOf(command: string): string[] {
    return this.lines(join(this.#tools, `${command}.calls`));
  }

  write(name: string, content: string): void {
    const path = join(this.folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }

  read(name: string): string {
    const path = name.startsWith('/') ? name : join(this.folder, name);
    return existsSync(path) ? readFileSync(path, 'utf8') : '';
  }

  lines(name: string): string[] {
    return this.read(name).split('\n').slice(0, -1);
  }

  execute(file: string, ...args: string[]) {
    const options = { cwd: this.folder, env: this.env, extendEnv: false, reject: false, all: true } as const;
    const child = execa(file, args, { ...options, ...account });
    this.#context.onTestFinished(() => void child.kill('SIGKILL'));
    return child;
  }

  headwater(...args: string[]) {
    return this.execute(join(shared, 'node'), join(shared, 'cli/headwater.js'), ...args);
  }

  /** Starts the run `r`. */
  run(workflow: object, ...args: string[]) {
    this.write('flow.json', JSON.stringify({ name: 'flow', ...workflow }));
    return this.headwater('run', 'flow.json', '--id', 'r', '--config', 'site.yaml', ...args);
  }

  /** The rows of the run's trace so far, of one event. */
  rows(event: string): Record<string, string>[] {
    return parseTrace(this.read('.headwater/runs/r/trace.tsv')).filter((row) => row.event === event);
  }

  /** Waits until the trace shows that event of that node, and returns its job. */
  jobAt(event: string, node: string): Promise<string> {
    return until(() => this.rows(event).findLast((row) => row.node_id === node)?.job_id);
  }

  async isQueued(job: string): Promise<boolean> {
    if (this.scheduler.executor === 'slurm') return (await this.execute('squeue', '-h', '-j', job)).stdout !== '';
    return (await this.execute('qstat', '-j', job.replace(/\..*/, ''))).exitCode === 0;
  }

  async #deleteJobs(): Promise<void> {
    const jobs = new Set(this.rows('node.submit').flatMap((row) => row.job_id || []));
    if (jobs.size > 0) await execa(this.commands.delete, [...jobs], { env: this.env, reject: false });
  }
}

export function until<Value>(condition: () => Value | Promise<Value>) {
  return vi.waitUntil(condition, { timeout: 120_000, interval: 200 });
}
