import { sumOf } from '../../../agent/spool/stamp.ts';
import type { RealTry, Witness } from '../checks/witness.ts';
import type { Catalog } from '../users/catalog.ts';
import { EPOCH_US, type World } from '../world/world.ts';
import { runCommand } from './command.ts';
import type { Disk } from './disk.ts';
import { type LaunchRecord, parseRecord } from './record.ts';

/** What a job finds on a compute node. */
export interface Host {
  world: World;
  disk: Disk;
  catalog: Catalog;
  witness: Witness;
}

/** Ends a wrapper wherever it is, as KILL does. */
class Killed {
  constructor(readonly end: 'killed' | 'deleted' | 'requeued') {}
}

/** Ends a command, as TERM does. */
class Terminated {}

/** One job, which does on the simulated disk what agent/shell/wrapper.sh does on a real one. */
export class Wrapper {
  #isDeleted = false;
  #status = '';
  #real: RealTry | undefined;

  constructor(
    readonly host: Host,
    private readonly job: string,
  ) {}

  async run(command: string[], index: number): Promise<'exited' | Killed['end']> {
    const [folder = '', manifest = '', pack] = command.slice(-3);
    const lines = this.host.disk.file(manifest)?.text.split('\n').slice(0, -1) ?? [];
    try {
      for (const line of lines.slice((index - 1) * Number(pack), index * Number(pack))) {
        if (!this.#isDeleted) await this.#serve(folder, parseRecord(line));
      }
      return this.#isDeleted ? 'deleted' : 'exited';
    } catch (error) {
      if (!(error instanceof Killed)) throw error;
      if (this.#real) this.#real.end = error.end === 'deleted' ? 'deleted' : 'crashed';
      return error.end;
    }
  }

  delete(): void {
    this.#isDeleted = true;
    if (this.#real) this.host.witness.deleted(this.#real);
  }

  /** Time passes, in which anything may become of the job. */
  async pause(mostMs: number): Promise<void> {
    const { world } = this.host;
    await world.timeline.sleep(world.random.between(Math.ceil(mostMs / 10), mostMs));
    if (this.#isDeleted) throw world.random.chance(0.5) ? new Killed('deleted') : new Terminated();
    if (world.strikes('hostDied')) throw new Killed('killed');
    if (world.strikes('jobRequeued')) throw new Killed('requeued');
  }

  say(kind: string, ...fields: (string | number)[]): void {
    const escaped = fields.map((field) => JSON.stringify(String(field)).slice(1, -1).replaceAll('\\"', '"'));
    this.#append(kind, (EPOCH_US / 1e6 + this.host.world.nowMs / 1000).toFixed(6), ...escaped);
  }

  /** `hw add` and `hw wait`. Gives their exit code. */
  async ask(kind: 'add' | 'wait', text: string): Promise<number> {
    const { disk, world } = this.host;
    const ask = `7-${world.random.between(1, 1e9)}`;
    disk.putFromAfar(`${this.#status}.${ask}.ask`, text);
    this.say(kind, ask, sumOf(Buffer.from(text)), '/-');
    for (let pauseMs = 300; ; pauseMs = Math.min(pauseMs * 2, 5000)) {
      await this.pause(pauseMs);
      const answer = disk.file(`${this.#status}.${ask}.answer`);
      if (answer) return Number.parseInt(answer.text, 10);
    }
  }

  async #serve(folder: string, record: LaunchRecord): Promise<void> {
    const { disk, witness, world } = this.host;
    this.#status = `${folder}/tries/${record.name}`;
    if (disk.has(this.#status)) return;
    disk.putFromAfar(this.#status, '');
    if (world.strikes('fileHalfWritten')) await this.pause(1000).catch(unlessTerminated);
    this.say('claim', 50, this.job, 'sge', 'node', 'boot', 40, 1);
    if (disk.isFolder(`${this.#status}.out`)) {
      this.say('exit', 1);
      return;
    }
    disk.putFromAfar(`${this.#status}.out`, '');

    const real = witness.started(record);
    this.#real = real;
    this.#append('inputs', ...record.inputs.map((path) => this.#stat(path)));
    const code = await runCommand(this, record, real).catch(unlessTerminated);
    if (code === undefined) this.#append('interrupted', 'TERM');
    for (const [index, { path, isSheet }] of record.outputs.entries()) {
      if (code === 0 && isSheet) this.#append('sum', String(index), sumOf(Buffer.from(disk.file(path)?.text ?? '')));
    }
    this.say('exit', code ?? 143);
    real.end = code === undefined ? 'deleted' : code === 0 ? 'succeeded' : 'failed';
    this.#real = undefined;
  }

  #stat(path: string): string {
    const { text = '', version = 0 } = this.host.disk.file(path) ?? {};
    return `${Buffer.byteLength(text)} 2030-01-01 00:00:00.${String(version).padStart(9, '0')} +0000`;
  }

  #append(...fields: string[]): void {
    const { disk, world } = this.host;
    world.say(() => `job ${this.job} > ${this.#status.split('/').at(-1)}: ${fields.join(' ')}`);
    disk.putFromAfar(this.#status, `${disk.file(this.#status)?.text}\x1e${fields.join('\t')}\n`);
  }
}

function unlessTerminated(error: unknown): undefined {
  if (!(error instanceof Terminated)) throw error;
}
