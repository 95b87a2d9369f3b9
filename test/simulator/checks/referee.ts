import type { Request } from '../../../shared/protocol/commands.ts';
import type { Commit, RunEvent } from '../../../shared/run/events.ts';
import { applyCommit } from '../../../shared/run/evolve.ts';
import type { RunState } from '../../../shared/run/state.ts';
import { explain, renderExplanation } from '../../../shared/views/why.ts';
import type { Disk } from '../site/disk.ts';
import type { Catalog } from '../users/catalog.ts';
import { INPUT } from '../users/spec.ts';
import { WORKDIR, type World } from '../world/world.ts';
import { type Check, EVENT_CHECKS } from './events.ts';
import { Model } from './model.ts';
import { verdictOn } from './needs.ts';
import { Witness } from './witness.ts';

/** Holds each event, as it lands in the log, against the model and against what really happened. */
export class Referee {
  readonly model: Model;
  readonly witness: Witness;
  readonly #commits: Commit[] = [];
  readonly #requests = new Set<string>();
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
    world.expect(commit.sequence === this.#commits.length, '1: the log has no gap', () => `commit ${commit.sequence}`);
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
    const { model, witness, world } = this;
    const scene = { model, witness, world, disk: this.disk, inputVersion: this.#inputVersion };
    (EVENT_CHECKS[event.type] as Check<RunEvent['type']> | undefined)?.(scene, event);
  }
}
