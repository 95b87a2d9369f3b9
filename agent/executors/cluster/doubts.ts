import type { Clock } from '../../../shared/clock.ts';
import type { Files } from '../../files.ts';
import type { Ticket } from '../executor.ts';
import type { Account } from './scheduler.ts';
import { jobsFolderOf, readRecord } from './submission.ts';

/** What has gone wrong with a launch so far. */
export interface Doubt {
  /** Good listings in a row without its job. */
  absences: number;
  /** `elapsedMs` at the one that made them believable, or else at its last false start. */
  sinceMs: number;
  /** Jobs for it that the scheduler could not start. */
  falseStarts: number;
  /** Its job's ending, as a listing gave it. */
  account?: Account;
}

/** A listing can miss a live job, while a master restarts or fails over. */
export const ABSENCES_TO_BELIEVE = 3;

/** Doubts, by spool folder and launch id. They are kept on disk too, for an agent that lives one round at a time. */
export class Doubts {
  readonly #files: Files;
  readonly #clock: Clock;
  readonly #byFolder = new Map<string, Map<number, Doubt>>();
  readonly #changed = new Set<string>();

  constructor(files: Files, clock: Clock) {
    this.#files = files;
    this.#clock = clock;
  }

  of({ folder, launch }: Ticket): Doubt | undefined {
    return this.#in(folder).get(launch.id);
  }

  absent(ticket: Ticket, account: Account | undefined): Doubt {
    const { absences = 0, falseStarts = 0, sinceMs = 0, account: known } = this.of(ticket) ?? {};
    return this.#set(ticket, {
      absences: Math.min(absences + 1, ABSENCES_TO_BELIEVE),
      // The job may have lived on after the earlier ones, and its last write needs the whole grace period.
      sinceMs: absences >= ABSENCES_TO_BELIEVE ? sinceMs : this.#clock.elapsedMs(),
      falseStarts,
      account: account ?? known,
    });
  }

  /** Its job is listed, or it is to have a new one. */
  clear(ticket: Ticket): void {
    const doubt = this.of(ticket);
    if (doubt?.absences) this.#set(ticket, { ...doubt, absences: 0, account: undefined });
  }

  falseStart(ticket: Ticket): void {
    const falseStarts = (this.of(ticket)?.falseStarts ?? 0) + 1;
    this.#set(ticket, { absences: 0, sinceMs: this.#clock.elapsedMs(), falseStarts });
  }

  forget({ folder, launch }: Ticket): void {
    if (this.#byFolder.get(folder)?.delete(launch.id)) this.#changed.add(folder);
  }

  save(): void {
    for (const [folder, doubts] of this.#byFolder) {
      if (this.#changed.delete(folder)) {
        if (doubts.size === 0) this.#files.remove(pathOf(folder));
        else this.#files.write(pathOf(folder), JSON.stringify(shift([...doubts], this.#originMs())));
      }
      if (doubts.size === 0) this.#byFolder.delete(folder);
    }
  }

  #set({ folder, launch }: Ticket, doubt: Doubt): Doubt {
    const doubts = this.#in(folder);
    if (JSON.stringify(doubts.get(launch.id)) !== JSON.stringify(doubt)) this.#changed.add(folder);
    doubts.set(launch.id, doubt);
    return doubt;
  }

  #in(folder: string): Map<number, Doubt> {
    const doubts =
      this.#byFolder.get(folder) ?? new Map(shift(readRecord(this.#files, pathOf(folder)) ?? [], -this.#originMs()));
    this.#byFolder.set(folder, doubts);
    return doubts;
  }

  /** Only the calendar carries from one process to the next. */
  #originMs(): number {
    return this.#clock.nowUs() / 1000 - this.#clock.elapsedMs();
  }
}

function pathOf(folder: string): string {
  return `${jobsFolderOf(folder)}/doubts.json`;
}

function shift(doubts: [number, Doubt][], byMs: number): [number, Doubt][] {
  return doubts.map(([launch, doubt]) => [launch, { ...doubt, sinceMs: doubt.sinceMs + byMs }]);
}
