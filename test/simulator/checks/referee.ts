import type { Request } from '../../../shared/protocol/commands.ts';
import type { Commit, NodeEvent, RunEvent } from '../../../shared/run/events.ts';
import { applyCommit } from '../../../shared/run/evolve.ts';
import type { RunState } from '../../../shared/run/state.ts';
import { explain, renderExplanation } from '../../../shared/views/why.ts';
import type { Disk } from '../site/disk.ts';
import type { Catalog } from '../users/catalog.ts';
import { outputOf } from '../users/document.ts';
import { INPUT, MAKER, type TaskSpec } from '../users/spec.ts';
import { WORKDIR, type World } from '../world/world.ts';
import { Model } from './model.ts';
import { makingsBehind, verdictOn } from './needs.ts';
import { Witness } from './witness.ts';

type Of<Type> = Extract<RunEvent, { type: Type }>;

/** Holds each event, as it lands in the log, against the model and against what really happened. */
export class Referee {
  readonly model: Model;
  readonly witness: Witness;
  readonly #commits: Commit[] = [];
  readonly #requests = new Set<string>();
  /** The input as the operator left it before the latest resume. A later write may rightly go unseen. */
  #inputVersion = 0;

  constructor(
    private readonly world: World,
    private readonly disk: Disk,
    catalog: Catalog,
  ) {
    this.model = new Model(catalog);
    this.witness = new Witness(world, disk, catalog, this.model);
  }

  landed(commit: Commit): void {
    const { world, model } = this;
    const { id } = commit.request ?? {};
    world.expect(!id || !this.#requests.has(id), '4: a request is carried out once', () => `request ${id}`);
    if (id) this.#requests.add(id);
    this.#commits.push(commit);
    for (const [index, event] of commit.events.entries()) {
      world.say(() => `commit ${commit.sequence}: ${JSON.stringify(event)}`);
      world.count(event.type);
      model.nowUs = commit.atUs + index;
      this.#check(event);
      model.apply(event);
    }
  }

  acknowledged({ id, command }: Request): void {
    // A resume that finds the run going on has nothing to record.
    const isKept = this.#requests.has(id) || command.kind === 'resume';
    this.world.expect(isKept, '1: an accepted command is in the log', () => command.kind);
  }

  resuming(): void {
    this.#inputVersion = this.disk.file(`${WORKDIR}/${INPUT}`)?.version ?? 0;
  }

  /** A node that only a hold keeps back must be said to be held. */
  checkExplained(): void {
    const { model, world } = this;
    for (const [id, text] of this.#explanations()) {
      const { status, isHeld } = model.node(id);
      const isKept = status === 'pending' && (isHeld || model.run.isHeld) && !model.run.isCancelled;
      if (isKept && verdictOn(model, id) === 'met')
        world.expect(/held|hold/.test(text), '8: why names the hold', () => text);
    }
  }

  describe(): string {
    return [...this.#explanations().values()].join('\n');
  }

  #explanations(): Map<string, string> {
    const state = this.#commits.reduce<RunState | undefined>(applyCommit, undefined) as RunState;
    const { nowUs } = this.model;
    return new Map(
      [...state.net.nodes].map(([id, node]) => [id, renderExplanation(explain(state, node, { nowUs })).join('\n')]),
    );
  }

  #check(event: RunEvent): void {
    const { world, model } = this;
    const about = () => JSON.stringify(event);
    switch (event.type) {
      case 'node.create':
        return this.#checkLaunch(event);
      case 'node.event':
      case 'node.meter':
      case 'node.label':
        return this.#checkSignal(event);
      case 'node.completed':
        if (!event.untried) return this.#checkEnding(event);
        return world.expect(event.untried.forced || verdictOn(model, event.node) === 'met', '3: needs are met', about);
      case 'node.failed':
      case 'node.stopped':
        return this.#checkEnding(event);
      case 'node.withdraw':
        return world.expect(!this.#realOf(event.node), '2: a try that started is not offered again', about);
      case 'node.reuse':
        return this.#checkReuse(event.node);
      case 'node.abort': {
        const isRight =
          event.off || model.run.isHalted || model.run.isCancelled || verdictOn(model, event.node) === 'never';
        return world.expect(isRight, '6: a node is skipped only for a reason', about);
      }
      case 'site.found':
        return world.expect(this.disk.has(`${WORKDIR}/${event.paths[0]}`), '3: a file that was found exists', about);
      case 'run.halt':
        return world.expect(event.cause.endsWith(' failed') || this.#isDeadlocked(), '8: a deadlock is real', about);
      case 'run.end':
        return this.#checkEnd(event);
    }
  }

  #checkLaunch({ node: id }: Of<'node.create'>): void {
    const { world, model } = this;
    const { status, isHeld, failures } = model.node(id);
    const task = model.taskOf(id) as TaskSpec;
    const name = () => id;
    world.expect(status === 'pending', '2: only a pending node is launched', name);
    world.expect(verdictOn(model, id) === 'met' && !task.isOff, '3: needs are met', name);
    world.expect(!isHeld && !Object.values(model.run).includes(true), '3: a hold or a stop keeps nodes back', name);
    world.expect(failures <= 2, '3: retries run out', name);
    const rows = task.each === 'made' && this.#realOf(MAKER)?.rows;
    const isCurrent = !rows || JSON.stringify(rows) === JSON.stringify(model.sheets.made?.rows);
    world.expect(isCurrent, '10: a scatter runs over the latest table', name);
  }

  #checkSignal(event: Of<'node.event' | 'node.meter' | 'node.label'>): void {
    if (event.line === undefined) return;
    const value = 'set' in event ? (event.set ? 'set' : 'clear') : 'value' in event ? event.value : event.text;
    const heard = this.model.node(event.node).making?.heard ?? [];
    const said = this.#realOf(event.node)?.signals[heard.length];
    heard.push(`${event.type.slice('node.'.length)} ${event.name} ${value}`);
    this.world.expect(said === heard.at(-1), '4: each signal is recorded once, in order', () => `${said}: ${heard}`);
  }

  #checkEnding(event: NodeEvent): void {
    const { world } = this;
    const { status, making } = this.model.node(event.node);
    const real = this.#realOf(event.node);
    const about = () => `${JSON.stringify(event)}, but really: ${real ? (real.end ?? 'it runs') : 'it never started'}`;
    const kind = event.type === 'node.failed' ? event.failure.kind : undefined;
    // An operator who counts the maker as done vouches for a table that may not be there.
    if (kind === 'output' && making?.isForced) return;
    world.expect(status === 'open' || kind === 'output', '4: a try ends once', about);
    if (event.type === 'node.stopped') {
      world.expect(making?.isKilled && (!real || real.end), '5: a stopped try was killed on request', about);
      return;
    }
    if (event.type === 'node.completed') world.expect(real?.end === 'succeeded', '6: only a success is done', about);
    else if (real?.end === 'crashed') return;
    else
      world.expect(
        real?.end === 'failed',
        kind === 'lost' ? '5: only a killed wrapper is lost' : '6: only a failure fails',
        about,
      );
    world.expect(making?.heard.length === real?.signals.length, '1: every signal reaches the log', about);
  }

  #checkReuse(id: string): void {
    const { world, model, disk } = this;
    const { result } = model.node(id);
    const task = model.taskOf(id) as TaskSpec;
    const expectSame = (what: string, was: unknown, now: unknown) =>
      world.expect(was === now, `10: a reused result has the same ${what}`, () => `${id}: was ${was}, now ${now}`);
    world.expect(result, '10: only a result that stands is reused', () => id);
    if (!result) return;
    expectSame('script', result.task.program, task.program);
    expectSame('values', JSON.stringify(result.env), JSON.stringify(model.envOf(id)));
    expectSame('needs', JSON.stringify(result.task.needs), JSON.stringify(task.needs));
    for (const [need, was] of result.basis) expectSame('upstream', was, makingsBehind(model, id, JSON.parse(need)));
    if (!task.program) return;
    const real = this.witness.tries.get(result.stamp);
    expectSame('input', true, !real || !task.hasInput || (real.inputVersion ?? 0) >= this.#inputVersion);
    expectSame('output', true, disk.has(`${WORKDIR}/${outputOf(task.name, /\[(.*)]/.exec(id)?.[1] ?? '')}`));
  }

  #checkEnd({ status, refusal }: Of<'run.end'>): void {
    const { world, model } = this;
    const running = [...this.witness.tries.values()].find(({ end }) => !end);
    world.expect(!running && model.offers.size === 0, '8: nothing runs on after the end', () => `${running?.node}`);
    const unfinished = model.ids().filter((id) => !['done', 'off'].includes(model.node(id).status));
    const isRight = !refusal && (status === 'finished') === (unfinished.length === 0);
    world.expect(isRight, '8: a run has finished only if every node has', () => `${status}: ${refusal ?? unfinished}`);
    world.count(`ended ${status}`);
  }

  /** Only tasks that were added can make a cycle. */
  #isDeadlocked(): boolean {
    const { model } = this;
    const pending = model.ids().filter((id) => model.node(id).status === 'pending');
    return model.additions.length > 0 && pending.every((id) => verdictOn(model, id) === 'waiting');
  }

  #realOf(id: string) {
    return this.witness.tries.get(this.model.node(id).making?.stamp ?? 0);
  }
}
