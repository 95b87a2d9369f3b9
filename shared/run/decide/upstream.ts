import { memberVerdict } from '../gates.ts';
import { leavesOf, membersOf } from '../net/relatives.ts';
import type { Gate, Net, RunNode, Work } from '../state.ts';

/** The latest result behind a need. One that is still to be made has an infinite stamp. */
type Latest = { node: RunNode; stamp: number } | 'undecided' | undefined;

/**
 * Tells whether what a result stood on is still what the run has. Stamps rise through the run, so a result was made
 * from the present ones exactly if all of theirs are lower than its own. Each gate is read once, however many share it.
 */
export class Upstream {
  readonly #net: Net;
  readonly #latest = new Map<Gate, Latest>();
  readonly #scatters = new Map<Gate, boolean>();

  constructor(net: Net) {
    this.#net = net;
  }

  of(node: RunNode, result: Work): { kind: 'same' } | { kind: 'undecided' } | { kind: 'newer'; node: RunNode } {
    const latest = this.#behind(node.gate, result.unused);
    if (latest === 'undecided') return { kind: 'undecided' };
    return latest && latest.stamp > result.recipe.id ? { kind: 'newer', node: latest.node } : { kind: 'same' };
  }

  /** Whether it needs a scatter whose table has not been read. */
  awaitsScatter(node: RunNode): boolean {
    return leavesOf(node.gate).some((gate) => {
      const awaits = this.#scatters.get(gate) ?? membersOf(this.#net, gate).some(({ planned }) => planned.awaitsTable);
      this.#scatters.set(gate, awaits);
      return awaits;
    });
  }

  #behind(gate: Gate, unused?: string[]): Latest {
    if (gate.need?.kind !== 'nodes') {
      const isUsed = ({ need }: Gate) => gate.need?.kind !== 'any' || !unused?.includes(need?.label ?? '');
      return later(gate.children.filter(isUsed).map((child) => this.#behind(child, unused)));
    }
    if (!this.#latest.has(gate)) {
      this.#latest.set(gate, later(membersOf(this.#net, gate).map((member) => this.#member(gate, member))));
    }
    return this.#latest.get(gate);
  }

  #member(gate: Gate, node: RunNode): Latest {
    const { planned, progress, brood } = node;
    if (this.#net.unjudged.has(node)) return 'undecided';
    if (planned.awaitsTable) {
      const latest = this.#behind(node.gate);
      return typeof latest === 'object' && latest.stamp === Number.POSITIVE_INFINITY ? latest : 'undecided';
    }
    const until = gate.need?.kind === 'nodes' ? gate.need.until.kind : undefined;
    const counted = brood && !gate.shallow && (until === 'done' || until === 'ended') ? brood : undefined;
    const below = counted
      ? later(counted.nodes.map((child) => this.#member(counted[until as 'done' | 'ended'], child)))
      : undefined;
    if (below === 'undecided' || below?.stamp === Number.POSITIVE_INFINITY) return below;
    const stamp = memberVerdict(gate, node) === 'met' ? progress.work?.recipe.id : undefined;
    return later([{ node, stamp: stamp ?? Number.POSITIVE_INFINITY }, below]);
  }
}

function later(candidates: Latest[]): Latest {
  let latest: Exclude<Latest, 'undecided'>;
  for (const candidate of candidates) {
    if (candidate === 'undecided') return candidate;
    if (candidate && candidate.stamp > (latest?.stamp ?? -1)) latest = candidate;
  }
  return latest;
}
