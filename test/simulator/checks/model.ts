import type { ReadSheets, RunEvent } from '../../../shared/run/events.ts';
import type { Catalog } from '../users/catalog.ts';
import type { Spec, TaskSpec } from '../users/spec.ts';
import { EPOCH_US } from '../world/world.ts';
import { basisOf } from './needs.ts';

export interface ModelNode {
  id: string;
  status: 'pending' | 'open' | 'done' | 'off' | 'failed' | 'stopped' | 'skipped';
  /** The try, or the word, that its status comes from. */
  making?: Making;
  /** Its last success. */
  result?: Making;
  signals: { started?: boolean; event?: boolean; meter?: boolean };
  failures: number;
  isHeld?: boolean;
}

/** One making of a node, and all that it stood on. */
export interface Making {
  stamp: number;
  task: TaskSpec;
  env: { VALUE?: string; CELL?: string };
  /** By need, the makings that met it. */
  basis: Map<string, string>;
  signals: ModelNode['signals'];
  isForced?: boolean;
  isKilled?: boolean;
  /** The signals that the log has of it. */
  heard: string[];
}

/** What the log says, folded in the plainest way. It shares no code with the decider, and works all else out afresh. */
export class Model {
  spec: Spec = { tasks: [], list: [], param: '', stopsOnFailure: false };
  sheets: ReadSheets = {};
  additions: { by: string; task: TaskSpec }[] = [];
  readonly offers = new Map<number, Making>();
  scheduledUs = EPOCH_US;
  nowUs = 0;
  found = new Set<string>();
  run: { isHeld?: boolean; isHalted?: boolean; isCancelled?: boolean } = {};
  readonly #nodes = new Map<string, ModelNode>();

  constructor(private readonly catalog: Catalog) {}

  node(id: string): ModelNode {
    const node = this.#nodes.get(id) ?? { id, status: 'pending', signals: {}, failures: 0 };
    this.#nodes.set(id, node);
    return node;
  }

  tasks(): TaskSpec[] {
    return [...this.spec.tasks, ...this.additions.map(({ task }) => task)];
  }

  taskOf(id: string): TaskSpec | undefined {
    const [name] = id.split('[');
    return this.tasks().find((task) => task.name === name);
  }

  /** A scatter whose table has not been read is one node. */
  idsOf({ name, each }: TaskSpec): string[] {
    const keys = each === 'list' ? this.spec.list : each && this.sheets[each]?.rows.map(([key]) => key);
    return keys?.map((key) => `${name}[${key}]`) ?? [name];
  }

  ids(): string[] {
    return this.tasks().flatMap((task) => this.idsOf(task));
  }

  broodOf(id: string): string[] {
    return this.additions.filter(({ by }) => by === id).map(({ task }) => task.name);
  }

  adderOf(id: string): string | undefined {
    return this.additions.find(({ task }) => task.name === id)?.by;
  }

  isAnyHeld(): boolean {
    return this.run.isHeld || this.ids().some((id) => this.node(id).isHeld);
  }

  envOf(id: string): Making['env'] {
    const { usesParam, each = 'list', name, program } = this.taskOf(id) as TaskSpec;
    const row = this.sheets[each]?.rows.find(([key]) => id === `${name}[${key}]`);
    return program ? { VALUE: usesParam ? this.spec.param : undefined, CELL: row?.[1] } : {};
  }

  apply(event: RunEvent): void {
    if ('definition' in event && event.definition) this.spec = this.catalog.lookUp(event.definition.digest);
    switch (event.type) {
      case 'run.begin':
        this.scheduledUs = event.scheduledUs;
        break;
      case 'run.resume':
        for (const node of this.#nodes.values()) putAway(node);
        Object.assign(this, { sheets: {}, additions: [], run: {}, found: new Set() });
        break;
      case 'cache.reset':
        for (const node of this.#nodes.values()) node.result = undefined;
        break;
      case 'operator.reload':
        this.sheets = event.sheets;
        this.#dropOrphans();
        break;
      case 'plan.sheets':
        this.sheets = { ...this.sheets, ...event.sheets };
        this.#dropOrphans();
        break;
      case 'plan.add':
        for (const task of event.tasks)
          this.additions.push({ by: event.by, task: this.catalog.lookUp(task.description) });
        break;
      case 'plan.retire':
        this.#retire(event.by);
        break;
      case 'site.found':
        for (const path of event.paths) this.found.add(path);
        break;
      case 'launch.recall':
        for (const launch of event.killer ? event.launches : [])
          Object.assign(this.offers.get(launch) ?? {}, { isKilled: true });
        break;
      case 'run.halt':
        this.run.isHalted = true;
        break;
      case 'operator.cancel':
        this.run.isCancelled = true;
        break;
      case 'operator.hold':
      case 'operator.release':
        (event.node ? this.node(event.node) : this.run).isHeld = event.type === 'operator.hold';
        break;
      case 'operator.rerun':
      case 'operator.complete':
        this.run.isHalted = false;
        if (event.node) this.node(event.node).result = undefined;
        break;
      default:
        if ('node' in event && event.node) this.#applyToNode(this.node(event.node), event);
    }
  }

  #applyToNode(node: ModelNode, event: RunEvent): void {
    switch (event.type) {
      case 'node.create':
        this.offers.set(event.launch.id, this.#make(node, 'open', event.launch.id));
        break;
      case 'node.running':
        node.signals.started = true;
        break;
      case 'node.event':
        if (event.name === 'ready') node.signals.event = event.set;
        break;
      case 'node.meter':
        node.signals.meter ||= event.value >= 2;
        break;
      case 'node.completed':
        if (event.untried) this.#make(node, 'done', event.untried.recipe.id).isForced = event.untried.forced;
        this.#close(node, 'done');
        node.result = node.making && { ...node.making, signals: node.signals };
        break;
      case 'node.abort':
        if (!event.off) node.status = 'skipped';
        else if (event.off.recipe.id === node.result?.stamp)
          Object.assign(node, { status: 'off', making: node.result });
        else node.result = this.#make(node, 'off', event.off.recipe.id);
        break;
      case 'node.failed':
      case 'node.stopped':
        this.#close(node, event.type === 'node.failed' ? 'failed' : 'stopped');
        Object.assign(node, { result: undefined, failures: node.failures + Number(event.type === 'node.failed') });
        break;
      case 'node.withdraw':
      case 'node.reset':
        this.#close(node, 'pending');
        node.making = undefined;
        break;
      case 'node.retry':
        Object.assign(node, { status: 'pending', signals: {} });
        break;
      case 'node.rerun':
        Object.assign(node, { status: 'pending', signals: {}, failures: 0, making: undefined, result: undefined });
        break;
      case 'node.reuse':
        Object.assign(node, { status: 'done', making: node.result, signals: node.result?.signals ?? {} });
        break;
    }
  }

  #make(node: ModelNode, status: ModelNode['status'], stamp: number): Making {
    const task = this.taskOf(node.id) as TaskSpec;
    node.making = { stamp, task, env: this.envOf(node.id), basis: basisOf(this, node.id), signals: {}, heard: [] };
    node.status = status;
    return node.making;
  }

  #close(node: ModelNode, status: ModelNode['status']): void {
    this.offers.delete(node.making?.stamp ?? 0);
    node.status = status;
  }

  #retire(adder: string): void {
    for (const id of this.broodOf(adder)) {
      this.#retire(id);
      putAway(this.node(id));
    }
    this.additions = this.additions.filter(({ by }) => by !== adder);
  }

  #dropOrphans(): void {
    for (const { by } of this.additions)
      if (!this.ids().includes(by)) this.additions = this.additions.filter((next) => next.by !== by);
  }
}

function putAway(node: ModelNode): void {
  Object.assign(node, { status: 'pending', making: undefined, signals: {}, failures: 0, isHeld: false });
}
