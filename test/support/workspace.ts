import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { execa } from 'execa';
import { test as base, expect, vi } from 'vitest';
import { headwaterBin } from './bin.ts';

export interface Status {
  run: string;
  status: string;
  attempt: number;
  nodes: { id: string; status: string; try: number }[];
}

export type Row = Record<string, string>;

/** A test with a scratch folder of its own, which is kept if the test fails. */
export const test = base.extend<{ workspace: Workspace }>({
  workspace: ({ task }, use) => withWorkspace(new Workspace(), task, use),
});

export async function withWorkspace(
  workspace: Workspace,
  task: { result?: { state: string } },
  use: (workspace: Workspace) => Promise<void>,
): Promise<void> {
  await use(workspace);
  await workspace.endProcesses();
  if (task.result?.state === 'fail') console.error(`The test's files are in ${workspace.folder}`);
  else rmSync(workspace.folder, { recursive: true, force: true, maxRetries: 5 });
}

/** A folder in which the built `headwater` is typed, as a user would. */
export class Workspace {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), 'headwater-')));
  /** A run id that no other test has. */
  readonly id = basename(this.folder).replace('headwater', 'run');
  /** Added to each command's environment. */
  env: Record<string, string> = {};
  /** Added to each `run`. */
  runFlags: string[] = [];
  /** The host that later commands believe they are on. */
  host: string | undefined;
  readonly #processes: { kill(signal: 'SIGKILL'): unknown }[] = [];

  path(name: string): string {
    return join(this.folder, name);
  }

  write(name: string, text: string | Uint8Array = ''): string {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), text);
    return this.path(name);
  }

  read(name: string): string {
    return readFileSync(this.path(name), 'utf8');
  }

  exists(name: string): boolean {
    return existsSync(this.path(name));
  }

  /** None for a file that is not there. */
  lines(name: string): string[] {
    return this.exists(name) ? this.read(name).split('\n').filter(Boolean) : [];
  }

  /** Writes flow.yaml from indented YAML, with a name, and with this folder as its workdir in either mode. */
  workflow(yaml: string): void {
    const indent = /\S/.exec(yaml.replace(/^\n/, ''))?.index ?? 0;
    const body = yaml.replace(/^\n/, '').replace(new RegExp(`^ {0,${indent}}`, 'gm'), '');
    this.write('flow.yaml', `name: flow\nworkdir: ${this.folder}\n${body}`);
  }

  /** Starts a command. Awaiting it gives `exitCode`, `stdout`, `stderr` and `all`, and never throws. */
  headwater(...words: string[]) {
    const env = { HEADWATER_STACK: '', ...this.env };
    const rename = ['unshare', '--map-root-user', '--uts', 'sh', '-c', 'hostname "$0" && exec "$@"', this.host ?? ''];
    const [file = '', ...rest] = [...(this.host ? rename : []), process.execPath, headwaterBin, ...words];
    const child = execa(file, rest, {
      cwd: this.folder,
      env,
      reject: false,
      all: true,
      stdin: 'ignore',
    });
    this.#processes.push(child);
    return child;
  }

  /** The standard output of a command that must succeed. */
  async output(...words: string[]): Promise<string> {
    const { exitCode, stdout, all } = await this.headwater(...words);
    expect(exitCode, all).toBe(0);
    return stdout;
  }

  /** Runs flow.yaml under this workspace's id. */
  run(...flags: string[]) {
    return this.headwater('run', 'flow.yaml', '--id', this.id, ...this.runFlags, ...flags);
  }

  resume(...flags: string[]) {
    return this.headwater('resume', this.id, ...flags);
  }

  async status(runId = this.id): Promise<Status> {
    return JSON.parse(await this.output('status', runId, '--json'));
  }

  /** Each node's status by its id. None before the run has begun. */
  async statuses(runId = this.id): Promise<Record<string, string>> {
    const { exitCode, stdout } = await this.headwater('status', runId, '--json');
    const nodes: Status['nodes'] = exitCode === 2 ? [] : JSON.parse(stdout).nodes;
    return Object.fromEntries(nodes.map(({ id, status }) => [id, status]));
  }

  async trace(...flags: string[]): Promise<Row[]> {
    return parseTrace(await this.output('trace', this.id, ...flags));
  }

  async untilExists(name: string): Promise<void> {
    await eventually(() => expect(this.exists(name), `${name} should appear`).toBe(true), 10);
  }

  async untilStatuses(expected: Record<string, string>): Promise<void> {
    await eventually(async () => expect(await this.statuses()).toMatchObject(expected));
  }

  async endProcesses(): Promise<void> {
    for (const child of this.#processes) child.kill('SIGKILL');
    await Promise.all(this.#processes);
  }
}

/** Asserts again and again until it holds. `expect.poll` cannot tell which of several concurrent tests it is in. */
export async function eventually(assertion: () => unknown, intervalMs = 300): Promise<void> {
  await vi.waitFor(assertion, { timeout: 120_000, interval: intervalMs });
}

/** Shell that waits until the test writes that file. It gives up after three minutes, so that no job is left for good. */
export function awaitFile(name: string): string {
  return `until test -e ${name}; do test $SECONDS -lt 180; sleep 0.2; done`;
}

export function parseTrace(text: string): Row[] {
  const [header = [], ...rows] = text
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split('\t'));
  return rows.map((cells) => Object.fromEntries(header.map((column, index) => [column, cells[index] ?? ''])));
}
