import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { ifExists } from '../../shared/files/missing.ts';
import type { Random } from '../simulator/world/random.ts';
import type { Workspace } from '../support/workspace.ts';
import { LEDGER } from './ledger.ts';

export type Child = ReturnType<Workspace['headwater']>;

/** Sends KILL at random moments, only ever to a process that the test started or to a child of one. */
export class Killer {
  readonly kills = { process: 0, launcher: 0 };
  /** How long the latest process took to get something done, so that kills hit all of a start on any machine. */
  #startMs = 300;

  constructor(
    private readonly workspace: Workspace,
    private readonly random: Random,
    private readonly killsLaunchers: boolean,
  ) {}

  /** Returns once they are all dead, by our hand or by themselves. */
  async strike(children: Child[], isOver = () => false): Promise<void> {
    const { random } = this;
    const isAlive = () => children.some(isRunning) && !isOver();
    if (random.chance(0.3)) await setTimeout(random.next() * this.#startMs);
    else {
      const beganMs = performance.now();
      await this.#untilProgress(isAlive);
      this.#startMs = performance.now() - beganMs;
      for (; this.killsLaunchers && random.chance(0.6); await this.#untilProgress(isAlive)) {
        this.#killLauncher(children);
      }
    }
    for (const child of children) child.kill('SIGKILL');
    for (const { signal } of await Promise.all(children)) if (signal === 'SIGKILL') this.kills.process++;
  }

  async #untilProgress(isAlive: () => boolean): Promise<void> {
    const starts = () => this.workspace.lines(LEDGER).filter((line) => line.startsWith('start ')).length;
    for (const before = starts(); starts() === before && isAlive(); ) await setTimeout(25);
    await setTimeout(this.random.between(0, 150));
  }

  #killLauncher(children: Child[]): void {
    const launchers = children.filter(isRunning).flatMap(({ pid }) => {
      const pids = ifExists(() => readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8')) ?? '';
      return pids.split(' ').filter(Boolean).map(Number);
    });
    if (launchers.length === 0) return;
    try {
      process.kill(this.random.pick(launchers), 'SIGKILL');
      this.kills.launcher++;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
  }
}

function isRunning({ exitCode, signalCode }: Child): boolean {
  return exitCode === null && signalCode === null;
}
