import { groupBy } from '../../shared/collections.ts';
import { listBlocks, listClaims, withdrawBlock } from '../spool/claims.ts';
import { BLOCK_SIZE, blockOf } from '../spool/layout.ts';
import type { RunContext } from './context.ts';
import type { Try } from './try.ts';

/** A run's open launches, by the block that their claims are in. What can be done a block at a time is done so. */
export class OpenTries {
  readonly #blocks = new Map<number, Map<number, Try>>();
  #highestId = 0;

  constructor(private readonly context: Pick<RunContext, 'site' | 'folder'>) {}

  get(id: number): Try | undefined {
    return this.#blocks.get(blockOf(id))?.get(id);
  }

  all(wanted: (entry: Try) => unknown = () => true): Try[] {
    const found: Try[] = [];
    for (const block of this.#blocks.values()) for (const entry of block.values()) if (wanted(entry)) found.push(entry);
    return found;
  }

  add(entry: Try): void {
    const { id } = entry.launch;
    this.#blocks.set(blockOf(id), (this.#blocks.get(blockOf(id)) ?? new Map()).set(id, entry));
    this.#highestId = Math.max(this.#highestId, id);
  }

  delete(id: number): void {
    const block = this.#blocks.get(blockOf(id));
    if (block?.delete(id) && block.size === 0) this.#blocks.delete(blockOf(id));
  }

  /** Which of these unclaimed tries are so no longer. It lists folders, and looks at no try that is still queued. */
  findClaimed(tries: Try[]): Try[] {
    const { site, folder } = this.context;
    if (tries.length === 0) return [];
    const used = listBlocks(site.files, folder);
    return [...byBlock(tries)].flatMap(([block, members]) => {
      const claims = used.has(block) ? listClaims(site.files, folder, block) : [];
      if (claims === 'withdrawn') return members;
      const ids = new Set(claims);
      return members.filter((member) => ids.has(member.launch.id));
    });
  }

  /** Withdraws those that have not started. Any that the filesystem kept it from stay open, marked for the next call. */
  withdraw(tries: Try[]): void {
    const { site, folder } = this.context;
    for (const entry of tries) entry.recall ??= 'withdraw';
    if (!site.mayAct()) return;
    for (const [block, members] of byBlock(tries.filter((entry) => !entry.claim && !entry.isClosed))) {
      // A block that is still being filled is left open for the launches to come.
      const isWhole =
        members.length === this.#blocks.get(block)?.size && this.#highestId >= (block + 1) * BLOCK_SIZE - 1;
      const sealed =
        isWhole && site.troubles.attempt('write to the spool', () => withdrawBlock(site.files, folder, block));
      for (const member of members) {
        if (sealed) member.withdrawn();
        else member.withdraw();
      }
    }
  }
}

function byBlock(tries: Try[]): Map<number, Try[]> {
  return groupBy(new Set(tries), ({ launch }) => blockOf(launch.id));
}
