import type { Answer, ExecutorName, Launch, RunRef } from '../../shared/protocol/orders.ts';
import type { Ending, Failure, Report, Usage } from '../../shared/protocol/reports.ts';
import type { Claim, Executor, Ticket } from '../executors/executor.ts';
import { isBlockWithdrawn, withdrawEmptyClaim, withdrawLaunch } from '../spool/claims.ts';
import { blockOf, outputPath, statusPath } from '../spool/layout.ts';
import { readOutput } from '../spool/output.ts';
import { recordOf } from '../spool/record.ts';
import { type Entry, parseStatus } from '../spool/status-lines.ts';
import type { RunContext } from './context.ts';
import { type Facts, noteFact, recordedEnding, unrecordedEnding } from './ending.ts';
import { Relay } from './relay.ts';
import { Waits } from './waits.ts';

const EMPTY_CLAIM: Claim = { job: '', host: '', bootId: '', group: 0, wrapper: { pid: 0, started: '' } };
const CLAIM_GONE: Failure = { kind: 'lost', cause: 'it had started, but its status file is gone from the spool' };
const STDERR_TAIL_BYTES = 2000;
const READING = 'read the spool';
const WRITING = 'write to the spool';

/** How far one session has read a status file. */
interface Reading {
  offset: number;
  lines: number;
  facts: Facts;
  relay: Relay;
  isOver: boolean;
}

/** An open launch, from its order to its last report. Its status file is the only truth about it. */
export class Try implements Ticket {
  claim: Claim | undefined;
  executor: Executor | undefined;
  /** What the core wants, if not that it run. */
  recall: 'withdraw' | 'kill' | undefined;
  /** The last line that the core has. */
  #accepted = 0;
  #reading: Reading | undefined;
  #waits: Waits | undefined;
  #job: string | undefined;
  #delay: string | undefined;
  #isOffered = false;
  #closed = false;

  constructor(
    private readonly context: RunContext,
    readonly launch: Launch,
    public executorName: ExecutorName,
  ) {
    this.executor = context.site.executors.get(executorName);
  }

  get run(): RunRef {
    return this.context.run;
  }

  get folder(): string {
    return this.context.folder;
  }

  get isClosed(): boolean {
    return this.#closed;
  }

  get needsOffering(): boolean {
    return !this.#closed && !this.#isOffered && !this.claim && !this.recall;
  }

  offer(): void {
    if (!this.needsOffering) return;
    this.#isOffered = true;
    this.executor?.offer(this);
  }

  /** A new session has begun, whose core has the lines up to `accepted`. */
  restart(accepted: number): void {
    this.#reading?.relay.abandon();
    this.#reading = undefined;
    this.#accepted = accepted;
    this.#delay = undefined;
    if (this.#job && !this.claim) this.submitted(this.#job);
  }

  mayStart(): boolean {
    return !this.#closed && !this.recall && this.context.mayStart();
  }

  record(): string {
    return recordOf(this.launch, this.context.setting);
  }

  submitted(job: string): void {
    this.#job = job;
    if (!this.#closed && !this.claim) this.context.report(this.#now({ kind: 'submitted', job }));
  }

  delayed(reason: string): void {
    if (this.#closed || this.claim || reason === this.#delay) return;
    this.#delay = reason;
    this.context.report(this.#now({ kind: 'delayed', reason }));
  }

  refresh(): boolean {
    if (this.#closed || this.#reading?.isOver) return true;
    const { files, troubles } = this.context.site;
    const { id } = this.launch;
    const found = troubles.attempt(READING, () => {
      const bytes = files.read(statusPath(this.folder, id), this.#reading?.offset);
      return bytes ?? (!this.claim && isBlockWithdrawn(files, this.folder, blockOf(id)) ? 'withdrawn' : 'nothing');
    });
    if (found === 'withdrawn') this.withdrawn();
    else if (typeof found === 'object') this.#take(found);
    return found !== undefined;
  }

  end(failure: Failure, usage?: Usage): void {
    const { claim } = this;
    if (!this.refresh() || this.#closed || this.#reading?.isOver || this.claim !== claim) return;
    if (!claim || claim === EMPTY_CLAIM) {
      const fenced = this.#fence(claim ? withdrawEmptyClaim : withdrawLaunch);
      if (fenced && (claim || this.recall)) {
        this.withdrawn();
        return;
      }
      if (fenced === undefined || (!fenced && !claim)) return void this.refresh();
    }
    const reading = this.#read();
    this.#finish(
      reading,
      this.context.site.clock.nowUs(),
      unrecordedEnding(this.launch, reading.facts, failure, usage),
    );
  }

  /** Keeps it from starting, unless it has. If the filesystem does not answer, it stays open and unclaimed. */
  withdraw(): void {
    if (this.#closed || this.claim) return;
    if (this.#fence(withdrawLaunch)) this.withdrawn();
    else this.refresh();
  }

  withdrawn(): void {
    this.#close(this.#now(this.#accepted > 0 ? { kind: 'ended', failure: CLAIM_GONE } : { kind: 'withdrawn' }));
  }

  kill(): void {
    if (this.recall === 'kill') return;
    this.recall = 'kill';
    if (this.claim) this.executor?.kill(this);
  }

  answer(answer: Answer): void {
    this.#waiting().answer(answer);
  }

  /** Lets go of it without a word to the core. */
  forget(): void {
    if (this.#closed) return;
    this.suspend();
    this.executor?.release(this);
  }

  /** The agent is stopping, and leaves the job as it is. */
  suspend(): void {
    this.#closed = true;
    this.#reading?.relay.abandon();
  }

  #take(bytes: Buffer): void {
    const reading = this.#read();
    const { entries, length } = parseStatus(bytes);
    reading.offset += length;
    for (const entry of entries) {
      reading.lines++;
      if (entry) this.#takeEntry(entry, reading);
      if (this.#closed || reading.isOver) return;
    }
    if (!this.claim) this.#follow(EMPTY_CLAIM);
  }

  #takeEntry(entry: Entry, reading: Reading): void {
    if (entry.kind === 'withdrawn') {
      this.withdrawn();
      return;
    }
    noteFact(reading.facts, entry);
    if (entry.kind === 'claim' && !this.claim?.executor) this.#follow(entry.claim);
    if (entry.kind === 'wait') this.#waiting().begin(entry.ask);
    if (entry.kind === 'exit') {
      this.#finish(reading, entry.atUs, recordedEnding(this.launch, reading.facts, this.context.setting.workdir));
    } else if (reading.lines > this.#accepted) reading.relay.line(entry, reading.lines);
  }

  /** Only the kind of executor that started a try can tell whether it is alive, whatever the run uses now. */
  #follow(claim: Claim): void {
    this.claim = claim;
    const name = claim.executor ?? this.executorName;
    if (name !== this.executorName) this.executor?.release(this);
    this.executorName = name;
    this.executor = undefined;
    this.context.withExecutor(name, (executor) => {
      if (this.#closed) return;
      this.executor = executor;
      executor.follow(this);
      if (this.recall === 'kill') executor.kill(this);
    });
  }

  #finish(reading: Reading, atUs: number, ending: Ending): void {
    const { relay } = reading;
    const close = (final: Ending) => {
      if (relay.isAbandoned) return;
      relay.releaseHeld();
      this.#close({ launch: this.launch.id, atUs, kind: 'ended', ...final });
    };
    reading.isOver = true;
    if (ending.failure) ending.failure = { ...ending.failure, stderr: this.#stderrTail() || ending.failure.stderr };
    relay.inTurn(() => {
      const explained = ending.failure && reading.facts.exit && this.executor?.explain?.(this, ending);
      return explained ? explained.then(close) : close(ending);
    });
  }

  #stderrTail(): string | undefined {
    const { files, troubles } = this.context.site;
    const path = outputPath(this.folder, this.launch.id, 'stderr');
    const tail = troubles.attempt(READING, () => readOutput(files, path, -STDERR_TAIL_BYTES, STDERR_TAIL_BYTES));
    return tail?.bytes.toString().trimEnd();
  }

  #close(report: Report): void {
    if (this.#closed) return;
    this.forget();
    this.context.close(this.launch, report);
  }

  #fence(withdraw: typeof withdrawLaunch): boolean | undefined {
    const { files, troubles, mayAct } = this.context.site;
    return mayAct() ? troubles.attempt(WRITING, () => withdraw(files, this.folder, this.launch.id)) : undefined;
  }

  #read(): Reading {
    const { id } = this.launch;
    const refuse = (ask: string, refusal: string) => this.answer({ launch: id, ask, refusal, exitCode: 2 });
    this.#reading ??= { offset: 0, lines: 0, facts: {}, relay: new Relay(this.context, id, refuse), isOver: false };
    return this.#reading;
  }

  #waiting(): Waits {
    this.#waits ??= new Waits(this.context, this);
    return this.#waits;
  }

  #now<const Rest>(rest: Rest): Rest & { launch: number; atUs: number } {
    return { launch: this.launch.id, atUs: this.context.site.clock.nowUs(), ...rest };
  }
}
