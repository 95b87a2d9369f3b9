import { sleep } from '../shared/clock.ts';
import type { Look, WantedSheet } from '../shared/protocol/look.ts';
import { under } from '../shared/workflow/expand/paths.ts';
import { LOOK_AGAIN_MS, mayShowLate } from './late-writes.ts';
import { type Bounds, NotYetVisible, stampAt, takeLook } from './look.ts';
import type { Outbox } from './session/outbox.ts';
import type { Site } from './world.ts';

const LOOKING = "read the run's files";

/** What one session has been asked to find out about the site's files. */
export class Errands {
  readonly #watched = new Set<string>();
  readonly #looks = new Set<number>();

  constructor(
    private readonly site: Site,
    private readonly outbox: Outbox,
    private readonly folder: string,
    private readonly workdir: string,
    private readonly bounds: Bounds | undefined,
  ) {}

  async look({ id, ...look }: Look & { id: number }): Promise<void> {
    const { files, root, clock, troubles } = this.site;
    const sinceMs = clock.elapsedMs();
    const isPatient = (sheet: WantedSheet) => mayShowLate(this.site, this.folder, sheet, clock.elapsedMs() - sinceMs);
    if (this.#looks.has(id)) return;
    this.#looks.add(id);
    while (!this.outbox.isClosed) {
      try {
        this.outbox.tell({
          seen: { id, ...(await takeLook(look, { files, clock, root, bounds: this.bounds, isPatient })) },
        });
        return troubles.clear(LOOKING);
      } catch (error) {
        if (!(error instanceof NotYetVisible)) troubles.note(LOOKING, error);
      }
      await sleep(clock, LOOK_AGAIN_MS);
    }
  }

  async watch(paths: string[]): Promise<void> {
    for (const path of paths) {
      const outside = await this.bounds?.(under(this.workdir, path));
      if (outside) this.site.warn(`Not watching for ${path}: ${outside}.`);
      else this.#watched.add(path);
    }
    Array.from(this.checkWatched(paths.filter((path) => this.#watched.has(path))));
  }

  /** Yields after each file. */
  *checkWatched(paths = [...this.#watched]): Generator<void> {
    const { files, troubles } = this.site;
    const found: string[] = [];
    for (const path of paths) {
      if (troubles.attempt(LOOKING, () => stampAt(files, under(this.workdir, path))) && this.#watched.delete(path))
        found.push(path);
      yield;
    }
    if (found.length > 0) this.outbox.tell({ found });
  }
}
