import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import type { Surroundings } from '../executor.ts';

/** `done` means that the launcher has finished with its records, any of which it may have found claimed. */
export type Outcome = { kind: 'done'; pid: number } | { kind: 'died'; reason: string };

interface Launcher {
  folder: string;
  pipes: Socket[];
  settle?: (outcome: Outcome) => void;
}

const IDLE_MS = 5000;

/**
 * Warm wrappers, each serving one run, one try at a time: a fork of bash costs a fraction of a fork of Node. They have
 * sessions of their own, and when their input closes they see their try out and exit.
 */
export class Launchers {
  readonly #all = new Set<Launcher>();
  #idle: Launcher[] = [];
  #cancelRetirement: (() => void) | undefined;

  constructor(private readonly surroundings: Surroundings) {}

  run(folder: string, records: string, settle: (outcome: Outcome) => void): void {
    const index = this.#idle.findIndex((launcher) => launcher.folder === folder);
    const launcher = index < 0 ? this.#start(folder) : (this.#idle.splice(index, 1)[0] as Launcher);
    launcher.settle = settle;
    launcher.pipes[0]?.write(records, 'latin1');
  }

  stop(): void {
    this.#cancelRetirement?.();
    for (const launcher of this.#all) this.#close(launcher);
  }

  #start(folder: string): Launcher {
    // Given a socket for its input, bash would take itself for a remote shell and read ~/.bashrc.
    const child = spawn('/bin/bash', ['--norc', `${folder}/wrapper.sh`, 'local', folder], {
      cwd: '/',
      env: this.surroundings.environment,
      detached: true,
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    const launcher: Launcher = { folder, pipes: [child.stdin, child.stdout].filter(Boolean) as Socket[] };
    const died = (reason: string) => {
      const { settle } = launcher;
      this.#close(launcher);
      settle?.({ kind: 'died', reason });
    };
    child.on('error', (error) => died(error.message));
    child.on('exit', (code, signal) => died(`its wrapper ended with ${signal ?? `exit code ${code}`}`));
    // A broken pipe is followed by the exit, which says more.
    for (const pipe of launcher.pipes) pipe.on('error', () => {});
    child.stdout?.on('data', (chunk: Buffer) => {
      // Anything else is a start-up file talking.
      if (chunk.includes(DONE)) this.#finish(launcher, child.pid ?? 0);
    });
    child.unref();
    this.#all.add(launcher);
    return launcher;
  }

  #finish(launcher: Launcher, pid: number): void {
    const { settle } = launcher;
    if (!settle) return;
    launcher.settle = undefined;
    this.#idle.push(launcher);
    this.#cancelRetirement ??= this.surroundings.clock.after(IDLE_MS, () => {
      this.#cancelRetirement = undefined;
      for (const idle of this.#idle) this.#close(idle);
    });
    settle({ kind: 'done', pid });
  }

  #close(launcher: Launcher): void {
    launcher.settle = undefined;
    this.#all.delete(launcher);
    this.#idle = this.#idle.filter((other) => other !== launcher);
    for (const pipe of launcher.pipes) pipe.destroy();
  }
}

const DONE = 0x1e;
