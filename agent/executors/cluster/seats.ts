import type { Files } from '../../files.ts';
import type { Ticket } from '../executor.ts';
import type { SchedulerName } from './scheduler.ts';
import { elementAt, readNotes, type Submission } from './submission.ts';

export interface Seat {
  submission: Submission;
  /** In its manifest, from 0. */
  position: number;
}

/**
 * Where in the manifests each launch stands, for as long as its submission lasts. A seat outlives its ticket: a successor
 * makes a new one, and so does this agent when the report of a try's end is lost and the core hands the launch out again.
 */
export class Seats {
  /** By spool folder and launch id. */
  readonly #byFolder = new Map<string, Map<number, Seat>>();

  constructor(
    private readonly files: Files,
    private readonly scheduler: SchedulerName,
    private readonly inherit: (submission: Submission) => void,
  ) {}

  of({ folder, launch }: Ticket): Seat | undefined {
    return this.#in(folder).get(launch.id);
  }

  add(submission: Submission): void {
    const seats = this.#in(submission.folder);
    for (const [position, launch] of submission.note.launches.entries()) {
      if (launch !== null) seats.set(launch, { submission, position });
    }
  }

  /** Its launch is to be submitted again. */
  giveUp({ submission, position }: Seat): void {
    this.#free(submission, submission.note.launches[position] ?? null);
    submission.note.launches[position] = null;
  }

  delete(submission: Submission): void {
    for (const launch of submission.note.launches) this.#free(submission, launch);
  }

  #free(submission: Submission, launch: number | null): void {
    const seats = this.#in(submission.folder);
    if (launch !== null && seats.get(launch)?.submission === submission) seats.delete(launch);
  }

  /** The first look at a folder finds what predecessors submitted. */
  #in(folder: string): Map<number, Seat> {
    const known = this.#byFolder.get(folder);
    if (known) return known;
    const notes = readNotes(this.files, folder).filter(({ scheduler }) => scheduler === this.scheduler);
    const seats = new Map<number, Seat>();
    this.#byFolder.set(folder, seats);
    for (const note of notes) {
      const submission: Submission = { folder, note, elements: new Map() };
      for (const [position, launch] of note.launches.entries())
        elementAt(submission, position).isEmptied = launch === null;
      this.add(submission);
      this.inherit(submission);
    }
    return seats;
  }
}
