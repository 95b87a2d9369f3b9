import { isOurName } from './names.ts';
import type { Listed } from './scheduler.ts';

/** One good listing of our jobs. */
export class Listing {
  readonly #byName = new Map<string, Map<number, Listed>>();
  readonly #byId = new Map<string, Map<number, Listed>>();

  constructor(jobs: Listed[]) {
    for (const job of jobs.filter(({ name }) => isOurName(name))) {
      enter(this.#byName, job.name, job);
      enter(this.#byId, job.id, job);
    }
  }

  /** A submission's elements, by index. Its name finds them even if its id was never learnt. */
  named(name: string): ReadonlyMap<number, Listed> {
    return this.#byName.get(name) ?? new Map();
  }

  element(id: string, index: number): Listed | undefined {
    return this.#byId.get(id)?.get(index);
  }
}

export function isLive(job: Listed | undefined): job is Listed & { state: 'waiting' | 'running' | 'stuck' } {
  return job !== undefined && job.state !== 'ended';
}

function enter(jobs: Map<string, Map<number, Listed>>, key: string, job: Listed): void {
  const elements = jobs.get(key) ?? new Map<number, Listed>();
  jobs.set(key, elements);
  for (const index of job.indexes) {
    if (!isLive(elements.get(index))) elements.set(index, job);
  }
}
