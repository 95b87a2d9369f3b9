import type { Random } from '../world/random.ts';
import {
  AWAITED_FILE,
  MAKER,
  MAX_RETRIES,
  type NeedSpec,
  type Program,
  type Spec,
  type TaskNeed,
  type TaskSpec,
} from './spec.ts';
import { anyValue, KEYS } from './values.ts';

/** Writes a small workflow, and edits it. */
export class Author {
  readonly #names: string[];
  readonly #failureRate: number;
  readonly #addRate: number;
  readonly #removed: TaskSpec[] = [];

  constructor(private readonly random: Random) {
    this.#names = Array.from({ length: random.between(1, 5) }, (_, index) => `t${index}`);
    if (random.chance(0.3)) this.#names[random.between(0, Math.min(1, this.#names.length - 1))] = MAKER;
    this.#failureRate = random.pick([0, 0.05, 0.15, 0.4]);
    this.#addRate = random.pick([0, 0, 0.3]);
  }

  write(): Spec {
    const { random } = this;
    const tasks: TaskSpec[] = [];
    for (const name of this.#names) {
      const tables = tasks.some((task) => task.name === MAKER) ? ['made', 'made', 'list'] : ['list', 'sheet'];
      const each = name !== MAKER && random.chance(0.4) ? (random.pick(tables) as TaskSpec['each']) : undefined;
      tasks.push({ ...this.#task(name, tasks, 0), each });
    }
    return { tasks, list: random.some(KEYS), param: anyValue(random), stopsOnFailure: random.chance(0.5) };
  }

  edit(spec: Spec): Spec {
    const { random } = this;
    const index = random.between(0, spec.tasks.length - 1);
    const task = spec.tasks[index] as TaskSpec;
    const change = (fields: Partial<TaskSpec>) => ({ tasks: spec.tasks.with(index, { ...task, ...fields }) });
    const edits: (() => Partial<Spec>)[] = [
      () => ({ param: anyValue(random) }),
      () => ({ list: random.some(KEYS) }),
      () => change({ program: task.program && { ...task.program } }),
      () => change({ isOff: task.name !== MAKER && !task.isOff }),
      () => change({ retries: random.between(0, MAX_RETRIES) }),
      () => change(this.#needs(spec.tasks.slice(0, index))),
      () => ({ tasks: this.#dropOrRestoreLast(spec.tasks) }),
    ];
    return { ...spec, ...random.pick(edits)() };
  }

  #dropOrRestoreLast(tasks: TaskSpec[]): TaskSpec[] {
    if (this.#removed.length > 0 || tasks.length === 1) return [...tasks, ...this.#removed.splice(0)];
    this.#removed.push(...tasks.slice(-1));
    return tasks.slice(0, -1);
  }

  #task(name: string, earlier: TaskSpec[], depth: number): TaskSpec {
    const { random } = this;
    const sometimes = <Value>(chance: number, value: Value) => (random.chance(chance) ? value : undefined);
    const needs = this.#needs(earlier);
    const isCheckpoint = name !== MAKER && needs.needs.length > 0 && random.chance(0.15);
    return {
      name,
      ...needs,
      program: isCheckpoint ? undefined : this.#program(name, depth),
      isOff: name !== MAKER && random.chance(0.06),
      retries: random.pick([0, 0, 1, MAX_RETRIES]),
      retryWaitSeconds: sometimes(0.2, random.between(1, 5)),
      deadlineSeconds: sometimes(0.1, random.between(1, 20)),
      pack: sometimes(0.1, 2),
      usesParam: random.chance(0.3),
      hasInput: random.chance(0.3),
    };
  }

  #program(name: string, depth: number): Program {
    const { random } = this;
    const adds = depth < 2 && random.chance(this.#addRate / (1 + depth));
    return {
      failureRate: this.#failureRate,
      limit: random.chance(0.25) ? random.pick(['mutex', 'pair'] as const) : undefined,
      signals: random.chance(0.4),
      waitsFor: random.chance(0.06)
        ? { task: random.pick(this.#names), until: random.pick(['done', 'event']) }
        : undefined,
      adds: adds ? (node) => this.#broods(name, node, depth + 1) : undefined,
    };
  }

  /** An added task may need its adder, its elders or any task of the workflow, even one that makes a cycle. */
  #broods(adder: string, node: string, depth: number): TaskSpec[][] {
    const { random } = this;
    const known: TaskSpec[] = [adder, random.pick(this.#names)].map((name) => ({ name, needs: [] }));
    for (let count = random.between(1, 2); count > 0; count--) {
      known.push(this.#task(`${node.replace(/\W/g, '_')}_${count}`, random.some(known), depth));
    }
    const brood = known.slice(2);
    return random.chance(0.5) ? [brood] : brood.map((task) => [task]);
  }

  #needs(earlier: TaskSpec[]): Pick<TaskSpec, 'needs' | 'gathers'> {
    const { random } = this;
    const needed = random.chance(0.85) ? random.some(earlier).slice(-2) : [];
    const needs: NeedSpec[] = needed.map((task) => this.#need(task));
    if (random.chance(0.06)) needs.push({ atSeconds: random.between(1, 15) });
    if (random.chance(0.06)) needs.push({ file: AWAITED_FILE });
    if (needs.length > 1 && random.chance(0.3)) return { needs: [{ any: needs }], gathers: undefined };
    const { task, until } = (needs[0] ?? {}) as Partial<TaskNeed>;
    const canGather = needed[0]?.program && (until === 'done' || until === 'ended');
    return { needs, gathers: canGather && random.chance(0.4) ? task : undefined };
  }

  #need({ name, program }: TaskSpec): TaskNeed {
    const untils: TaskNeed['until'][] = ['done', 'done', 'done', 'done', 'ended', 'ended', 'started'];
    return {
      task: name,
      until: this.random.pick(program?.signals ? [...untils, 'event', 'event', 'meter', 'meter'] : untils),
    };
  }
}
