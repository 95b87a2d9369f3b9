import type { Files } from '../../files.ts';
import type { Ticket } from '../executor.ts';
import type { SchedulerName } from './scheduler.ts';

/** The durable record of one submit. It is written first, so that a successor finds the job by its name. */
export interface Note {
  scheduler: SchedulerName;
  name: string;
  /** None while the submit's outcome is unknown. */
  id?: string;
  submittedUs: number;
  pack: number;
  /** In the manifest's order. `null` for one that was taken back, to be submitted again. */
  launches: (number | null)[];
  /** What each element asked for. */
  memoryMb?: number;
  timeSeconds?: number;
}

/** One array job. */
export interface Submission {
  /** The run's spool folder. */
  folder: string;
  note: Note;
  /** By index. An element stays until it has no ticket and a listing shows it gone. */
  elements: Map<number, Element>;
}

export interface Element {
  submission: Submission;
  index: number;
  /** The open launches of its slice of the manifest. */
  tickets: Set<Ticket>;
  /** By their turn in the pack, with those that have ended or been given to another job since. */
  turns: Ticket[];
  /** It has started a try, and so will end by itself. */
  hasStarted: boolean;
  /** We know that its tickets have gone. An adopted element may merely not have been offered them yet. */
  isEmptied: boolean;
}

const SUFFIX = '.note';

export function jobsFolderOf(folder: string): string {
  return `${folder}/jobs`;
}

export function jobFileOf(
  { folder, note }: { folder: string; note: Pick<Note, 'name'> },
  suffix: '.note' | '.manifest' | '.env' | '.log',
): string {
  return `${jobsFolderOf(folder)}/${note.name}${suffix}`;
}

export function writeNote(files: Files, submission: Submission): void {
  files.write(jobFileOf(submission, SUFFIX), JSON.stringify(submission.note));
}

export function readNotes(files: Files, folder: string): Note[] {
  const jobs = jobsFolderOf(folder);
  const names = files.list(jobs).filter((name) => name.endsWith(SUFFIX));
  return names.flatMap((name) => readRecord<Note>(files, `${jobs}/${name}`) ?? []);
}

/** A host that crashed may leave a file empty. These records only save submits and waits, so we do without it. */
export function readRecord<Content>(files: Files, path: string): Content | undefined {
  const bytes = files.read(path);
  try {
    return bytes && JSON.parse(bytes.toString());
  } catch {
    return undefined;
  }
}

export function indexAt({ note }: Submission, position: number): number {
  return Math.floor(position / note.pack) + 1;
}

export function elementAt(submission: Submission, position: number): Element {
  const index = indexAt(submission, position);
  const element = submission.elements.get(index) ?? {
    submission,
    index,
    tickets: new Set(),
    turns: [],
    hasStarted: false,
    isEmptied: false,
  };
  submission.elements.set(index, element);
  return element;
}

export function isUnwanted({ tickets, hasStarted, isEmptied }: Element): boolean {
  return tickets.size === 0 && isEmptied && !hasStarted;
}
