import { answerLook } from '../../../agent/answer.ts';
import type { Command, Control, Request } from '../../../shared/protocol/commands.ts';
import type { Question } from '../../../shared/protocol/questions.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { hasEnded } from '../../../shared/run/events.ts';
import type { Backend } from '../../../shared/services/backend.ts';
import { submit } from '../../../shared/services/submit.ts';
import type { Referee } from '../checks/referee.ts';
import type { Cloud } from '../cloud/cloud.ts';
import type { Disk } from '../site/disk.ts';
import { Actor } from '../world/actor.ts';
import { RUN, SITE, WORKDIR, type World } from '../world/world.ts';
import { Author } from './author.ts';
import type { Catalog } from './catalog.ts';
import { definitionOf, outputOf, SHEET } from './document.ts';
import { AWAITED_FILE, INPUT, type Spec } from './spec.ts';
import { anyRows, anyValue, KEYS, sheetOf } from './values.ts';

/** Several times what the slowest run takes once faults have stopped. */
const PATIENCE_MS = 30 * 60_000;

/** Starts a run, meddles with it, sees it to its end, and then edits and resumes it. */
export class Operator {
  readonly #author: Author;
  readonly #accepted: Request[] = [];
  #spec: Spec;

  constructor(
    private readonly world: World,
    private readonly disk: Disk,
    private readonly catalog: Catalog,
    private readonly cloud: Cloud,
    private readonly referee: Referee,
  ) {
    this.#author = new Author(world.random);
    this.#spec = this.#author.write();
  }

  async work(): Promise<void> {
    const { world } = this;
    const { random, timeline } = world;
    this.#writeSheet();
    this.#writeInput();
    timeline.after(random.between(0, 20_000), () => this.disk.put(`${WORKDIR}/${AWAITED_FILE}`, ''));
    for (let attempts = random.pick([1, 2, 2, 3]), attempt = 1; attempt <= attempts; attempt++) {
      world.stormEndsMs = world.nowMs + random.between(5000, 40_000);
      await (attempt === 1 ? this.#start() : this.#resume());
      for (let commands = random.pick([0, 0, 1, 3, 8]); commands > 0 && !this.#hasEnded(); commands--) {
        await timeline.sleep(random.between(0, 3000));
        await this.#meddle();
      }
      await this.#seeOut();
    }
    world.stormEndsMs = 0;
  }

  async #start(): Promise<void> {
    const unattended = this.world.random.chance(0.2) || undefined;
    const definition = definitionOf(this.catalog, this.#spec);
    const isAccepted = await this.#send({ kind: 'start', uid: 'uid', site: SITE, definition, options: {}, unattended });
    this.world.expect(isAccepted, 'a sound workflow is accepted', () => JSON.stringify(definition));
  }

  async #resume(): Promise<void> {
    const { random } = this.world;
    for (let edits = random.between(0, 2); edits > 0; edits--) this.#edit();
    const sometimes = <Value>(value: Value) => (random.chance(0.08) ? value : undefined);
    const resume: Command = {
      kind: 'resume',
      definition: definitionOf(this.catalog, this.#spec),
      options: { keepGoing: sometimes(true) },
      ...{ fresh: sometimes(true), strict: sometimes(true) },
      ...{ rerun: sometimes([this.#selector()]), complete: sometimes([this.#selector()]) },
    };
    this.referee.resuming();
    if (random.chance(0.1)) await this.#send(resume, true);
    // Two people may type it at once.
    await Promise.all(Array.from({ length: random.pick([1, 1, 1, 2]) }, () => this.#send(resume)));
  }

  #edit(): void {
    const { random } = this.world;
    const output = () => outputOf(random.pick(this.#spec.tasks).name, random.pick(['', '', ...KEYS]));
    if (random.chance(0.6)) this.#spec = this.#author.edit(this.#spec);
    else if (random.chance(0.4)) this.disk.remove(`${WORKDIR}/${output()}`);
    else if (random.chance(0.5)) this.#writeSheet();
    else this.#writeInput();
  }

  async #meddle(): Promise<unknown> {
    const { random } = this.world;
    if (random.chance(0.08)) return this.#writeInput();
    if (random.chance(0.1)) return this.#deliver(random.pick(this.#accepted));
    if (random.chance(0.12)) {
      this.#spec = this.#author.edit(this.#spec);
      return this.#send({ kind: 'reload', definition: definitionOf(this.catalog, this.#spec) });
    }
    const nodes = [this.#selector()];
    const [name, value] = random.pick([
      ['ready', 'set'],
      ['ready', 'clear'],
      ['step', '2'],
      ['note', anyValue(random)],
    ]);
    const controls: Control[] = [
      { kind: 'hold', nodes: random.pick([nodes, []]) },
      { kind: 'release', nodes: random.pick([nodes, []]) },
      { kind: 'kill', nodes },
      { kind: 'complete', nodes },
      { kind: 'rerun', nodes: random.pick([nodes, []]) },
      { kind: 'rerun', nodes },
      { kind: 'rerun', nodes, downstream: true },
      { kind: 'signal', node: this.#selector(), name: name as string, value },
    ];
    const cancel: Control = { kind: 'cancel', drain: random.pick([true, undefined]) };
    return this.#send(random.chance(0.06) ? cancel : random.pick(controls));
  }

  async #seeOut(): Promise<void> {
    const { world, referee } = this;
    if (referee.model.isAnyHeld()) {
      await world.timeline.sleep(world.random.between(0, 8000));
      referee.checkExplained();
      await this.#send({ kind: 'release', nodes: [] });
    }
    for (let pauseMs = 500; !this.#hasEnded(); pauseMs *= 1.1) {
      await world.timeline.sleep(Math.round(pauseMs));
      world.expect(world.nowMs < world.stormEndsMs + PATIENCE_MS, '8: the run ends', () => referee.describe());
    }
  }

  async #send(command: Command, dryRun?: true): Promise<boolean> {
    const { world } = this;
    const request: Request = {
      id: world.random.id(),
      who: 'operator',
      reason: anyValue(world.random),
      command,
      dryRun,
    };
    const isAccepted = await this.#deliver(request);
    if (isAccepted && !dryRun) {
      this.#accepted.push(request);
      this.referee.acknowledged(request);
    }
    return isAccepted;
  }

  /** Sends it until it has an answer. */
  async #deliver(request: Request): Promise<boolean> {
    const { world, cloud } = this;
    const here = { files: this.disk.viewOf(), clock: new Actor(world, 'clockSkewed').clock, host: 'login' };
    const place = { root: '/site', spool: '/site/spool' };
    const backend = {
      send: (_: string, sent: Request) => cloud.control(sent),
      ask: (_: string, question: Question) => question.kind === 'look' && answerLook(question, place, here),
    } as unknown as Backend;
    world.say(() => `operator: ${JSON.stringify({ ...request.command, definition: undefined })}`);
    for (;;) {
      try {
        await submit(backend, RUN, request);
        return true;
      } catch (error) {
        world.say(() => `operator < ${error}`);
        if (error instanceof Refusal) return false;
        world.caught(error);
        await world.timeline.sleep(200);
      }
    }
  }

  #selector(): string {
    const { random } = this.world;
    const ids = this.referee.model.ids();
    if (random.chance(0.7) && ids.length > 0) return random.pick(ids);
    return random.chance(0.3) ? '*' : random.pick(this.#spec.tasks).name;
  }

  #writeSheet(): void {
    this.disk.put(`${WORKDIR}/${SHEET}`, sheetOf('sheet', anyRows(this.world.random)));
  }

  #writeInput(): void {
    this.disk.put(`${WORKDIR}/${INPUT}`, 'data\n');
  }

  #hasEnded(): boolean {
    return hasEnded(this.cloud.stores.commits.at(-1)?.summary.status ?? 'running');
  }
}
