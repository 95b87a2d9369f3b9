import type { Answer } from '../../shared/protocol/orders.ts';
import type { Executor, Ticket } from '../executors/executor.ts';
import type { Files } from '../files.ts';
import { askPath } from '../spool/layout.ts';
import type { RunContext } from './context.ts';

/** Answers a try's questions. While any `hw wait` of it is open its cores are lent, and the last answer waits for them. */
export class Waits {
  readonly #open = new Set<string>();
  readonly #answered = new Set<string>();

  constructor(
    private readonly context: RunContext,
    private readonly ticket: Ticket & { executor: Executor | undefined },
  ) {}

  begin(ask: string): void {
    const { site, folder } = this.context;
    if (this.#open.has(ask) || this.#answered.has(ask)) return;
    const answer = askPath(folder, this.ticket.launch.id, ask, 'answer');
    if (site.troubles.attempt('read the spool', () => site.files.stat(answer))) return;
    this.#open.add(ask);
    this.ticket.executor?.lend?.(this.ticket);
  }

  answer(answer: Answer): void {
    const { site, folder } = this.context;
    if (this.#answered.has(answer.ask)) return;
    this.#answered.add(answer.ask);
    const write = () => this.context.insist('answer a try', () => writeAnswer(site.files, folder, answer));
    const { executor } = this.ticket;
    if (this.#open.delete(answer.ask) && this.#open.size === 0 && executor?.reclaim)
      executor.reclaim(this.ticket, write);
    else write();
  }
}

function writeAnswer(files: Files, folder: string, { launch, ask, exitCode, refusal }: Answer): void {
  files.write(askPath(folder, launch, ask, 'answer'), `${exitCode}\n${refusal ? `hw: ${refusal}\n` : ''}`);
}
