import type { Program, Spec, TaskSpec } from './spec.ts';

/** Leads from what Headwater was given back to what its author meant, by numbers in descriptions and scripts. */
export class Catalog {
  readonly #meant: (Spec | TaskSpec | Program)[] = [];
  readonly #broods = new Map<string, TaskSpec[][]>();

  numberOf(meant: Spec | TaskSpec | Program): string {
    if (!this.#meant.includes(meant)) this.#meant.push(meant);
    return String(this.#meant.indexOf(meant));
  }

  lookUp<Meant extends Spec | TaskSpec | Program>(number: string | undefined): Meant {
    return this.#meant[Number(number)] as Meant;
  }

  broodsOf(program: Program, node: string): TaskSpec[][] {
    const key = `${this.numberOf(program)} ${node}`;
    const broods = this.#broods.get(key) ?? program.adds?.(node) ?? [];
    this.#broods.set(key, broods);
    return broods;
  }
}
