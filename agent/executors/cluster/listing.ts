import { readManifest } from '../../spool/manifest.ts';
import type { Ticket } from '../executor.ts';
import type { Cluster } from './context.ts';
import { isOurName, splitElementId } from './names.ts';
import type { Listed } from './scheduler.ts';
import { jobFileOf } from './submission.ts';

/** One good listing of our jobs. */
export class Listing {
  readonly #cluster: Cluster;
  readonly #byName = new Map<string, Map<number, Listed>>();
  readonly #byId = new Map<string, Map<number, Listed>>();
  readonly #launchesByManifest = new Map<string, Set<number>>();

  constructor(cluster: Cluster, jobs: Listed[]) {
    this.#cluster = cluster;
    for (const job of jobs.filter(({ name }) => isOurName(name))) {
      enter(this.#byName, job.name, job);
      enter(this.#byId, job.id, job);
    }
  }

  /** A submission's elements, by index. Its name finds them even if its id was never learnt. */
  named(name: string): ReadonlyMap<number, Listed> {
    return this.#byName.get(name) ?? new Map();
  }

  /**
   * The job that a started try's claim names, which after a repeated submit may not be the last. An id alone proves
   * nothing: ids come round again, and a Slurm controller that crashes hands out those of its last seconds anew.
   */
  claimant(ticket: Ticket): Listed | undefined {
    const claimed = splitElementId(ticket.claim?.job);
    const job = claimed && this.#byId.get(claimed.id)?.get(claimed.index);
    return job && this.#wasSubmittedIn(job, ticket) ? job : undefined;
  }

  #wasSubmittedIn({ name }: Listed, ticket: Ticket): boolean {
    const { ledger, files } = this.#cluster;
    if (ledger.elementOf(ticket)?.submission.note.name === name) return true;
    const manifest = jobFileOf({ folder: ticket.folder, note: { name } }, '.manifest');
    const launches = this.#launchesByManifest.get(manifest) ?? new Set(readManifest(files, manifest));
    this.#launchesByManifest.set(manifest, launches);
    return launches.has(ticket.launch.id);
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
