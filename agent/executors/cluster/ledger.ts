import type { Files } from '../../files.ts';
import type { Ticket } from '../executor.ts';
import type { Scheduler } from './scheduler.ts';
import { Seats } from './seats.ts';
import { type Element, elementAt, indexAt, isUnwanted, jobFileOf, type Submission, writeNote } from './submission.ts';

interface Place {
  element: Element;
  /** In its submission's manifest, from 0. */
  position: number;
}

/** Where each open launch is: waiting to be submitted, or in an element of a job, a predecessor's jobs included. */
export class Ledger {
  readonly submissions = new Set<Submission>();
  readonly waiting = new Set<Ticket>();
  readonly started = new Set<Ticket>();
  readonly killed = new Set<Ticket>();
  /** Tries in `hw wait`. They do not count against the site's limit, or what they wait for might never start. */
  readonly lent = new Set<Ticket>();
  readonly #files: Files;
  readonly #scheduler: Scheduler;
  readonly #open = new Set<Ticket>();
  /** Not yet looked for among the seats. */
  readonly #arrived = new Set<Ticket>();
  readonly #places = new Map<Ticket, Place>();
  readonly #seats: Seats;

  constructor(files: Files, scheduler: Scheduler) {
    this.#files = files;
    this.#scheduler = scheduler;
    this.#seats = new Seats(files, scheduler.name, (inherited) => this.submissions.add(inherited));
  }

  offer(ticket: Ticket): void {
    if (!this.#open.has(ticket)) this.#arrived.add(ticket);
    this.#open.add(ticket);
  }

  follow(ticket: Ticket): void {
    this.offer(ticket);
    this.waiting.delete(ticket);
    this.started.add(ticket);
  }

  kill(ticket: Ticket): void {
    if (this.#open.has(ticket)) this.killed.add(ticket);
  }

  release(ticket: Ticket): void {
    // Even one that was never offered may have a predecessor's job, which is now to be deleted.
    if (!this.#open.delete(ticket)) this.#arrived.add(ticket);
    for (const tickets of [this.waiting, this.started, this.killed, this.lent]) tickets.delete(ticket);
    this.#unplace(ticket);
  }

  /** Sorts new tickets into those that have a job already, and those to submit. True if it found new jobs. */
  adopt(): boolean {
    const known = this.submissions.size;
    for (const ticket of this.#arrived) {
      const found = this.#seats.of(ticket);
      this.#arrived.delete(ticket);

      // One that comes late may find its job already seen to have gone.
      const isPlaced = found?.submission.elements.has(indexAt(found.submission, found.position));
      if (found && isPlaced) this.#place(ticket, found.submission, found.position);
      if (!this.#open.has(ticket)) this.#unplace(ticket);
      else if (isPlaced && !ticket.claim) this.#announce(ticket);
      else if (!ticket.claim) this.waiting.add(ticket);
    }
    // What a try waits for may be the rest of its own pack.
    for (const ticket of this.lent) {
      for (const other of this.elementOf(ticket)?.tickets ?? []) if (!other.claim) this.#requeue(other);
    }
    return this.submissions.size > known;
  }

  /** Call it before the submit. */
  enter(submission: Submission, tickets: Ticket[]): void {
    writeNote(this.#files, submission);
    this.#seats.add(submission);
    for (const [position, ticket] of tickets.entries()) this.#place(ticket, submission, position);
  }

  confirm(submission: Submission, id: string): void {
    submission.note.id = id;
    for (const { tickets } of submission.elements.values()) {
      for (const ticket of tickets) if (!ticket.claim) this.#announce(ticket);
    }
    writeNote(this.#files, submission);
  }

  /** These launches of one submission are to be submitted again. Their claims keep two jobs from both running them. */
  takeBack(submission: Submission, tickets: Ticket[]): void {
    for (const ticket of tickets) this.#requeue(ticket);
    writeNote(this.#files, submission);
  }

  /** The element's job is gone. A launch that another job has started would keep it counted against the site's limit. */
  vacate(element: Element): void {
    for (const ticket of element.tickets) {
      if (ticket.claim?.job && ticket.claim.job !== this.#jobOf(element)) this.#unplace(ticket);
    }
  }

  /** Its job is gone, or never was. */
  drop(submission: Submission): void {
    for (const { tickets } of submission.elements.values()) {
      for (const ticket of tickets) this.#requeue(ticket);
    }
    this.submissions.delete(submission);
    this.#seats.delete(submission);
    this.#files.remove(jobFileOf(submission, '.note'));
    this.#files.remove(jobFileOf(submission, '.env'));
  }

  /** Drops the submissions whose launches are all over, without waiting to see their jobs leave. */
  dropSpent(): void {
    for (const submission of this.submissions) {
      const elements = [...submission.elements.values()];
      if (elements.every(({ tickets, isEmptied }) => isEmptied && tickets.size === 0)) this.drop(submission);
    }
  }

  elementOf(ticket: Ticket): Element | undefined {
    return this.#places.get(ticket)?.element;
  }

  /** Whether a job began on the pack before this launch's turn came. */
  isLaterInPack(ticket: Ticket): boolean {
    const place = this.#places.get(ticket);
    return place !== undefined && place.position % place.element.submission.note.pack > 0;
  }

  /** Whether its job has begun a later try of the pack. It is then no longer running this one, though it is listed. */
  hasJobMovedOn(ticket: Ticket): boolean {
    const element = this.elementOf(ticket);
    const job = ticket.claim?.job || (element && this.#jobOf(element));
    return this.#turnsAfter(ticket).some(({ claim }) => claim?.job === job);
  }

  /** The launches that its job may yet go on to, or may have unseen. */
  followersOf(ticket: Ticket): Ticket[] {
    return this.#turnsAfter(ticket).filter((other) => this.#open.has(other) && !other.claim?.job);
  }

  jobsInFlight(): number {
    let count = -this.lent.size;
    for (const { elements } of this.submissions) count += elements.size;
    return count;
  }

  hasUnwanted(): boolean {
    return [...this.submissions].some(({ elements }) => [...elements.values()].some(isUnwanted));
  }

  hasUnstarted(): boolean {
    return this.#open.size > this.started.size;
  }

  hasJobs(): boolean {
    return this.submissions.size + this.started.size > 0;
  }

  isIdle(): boolean {
    return !this.hasJobs() && this.#open.size + this.#arrived.size === 0;
  }

  #turnsAfter(ticket: Ticket): Ticket[] {
    const turns = this.elementOf(ticket)?.turns ?? [];
    return turns.slice(turns.indexOf(ticket) + 1);
  }

  #place(ticket: Ticket, submission: Submission, position: number): void {
    const element = elementAt(submission, position);
    element.tickets.add(ticket);
    element.turns[position % submission.note.pack] = ticket;
    this.submissions.add(submission);
    this.waiting.delete(ticket);
    this.#places.set(ticket, { element, position });
  }

  #unplace(ticket: Ticket): void {
    const element = this.elementOf(ticket);
    if (!element) return;
    this.#places.delete(ticket);
    element.tickets.delete(ticket);
    element.isEmptied = true;
    element.hasStarted ||= ticket.claim?.job === this.#jobOf(element);
  }

  #requeue(ticket: Ticket): void {
    const place = this.#places.get(ticket);
    if (!place) return;
    this.#seats.giveUp({ submission: place.element.submission, position: place.position });
    this.#unplace(ticket);
    if (!ticket.claim) this.waiting.add(ticket);
  }

  #announce(ticket: Ticket): void {
    const element = this.elementOf(ticket);
    if (element?.submission.note.id) ticket.submitted(this.#jobOf(element));
  }

  #jobOf({ submission, index }: Element): string {
    return this.#scheduler.elementId(submission.note.id ?? '', index);
  }
}
