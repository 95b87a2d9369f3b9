import { mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Clock, systemClock } from '../clock.ts';
import { createFile, numbersIn, replaceFile, withFile } from './durable.ts';
import { ifExists } from './missing.ts';
import { ownProcess, type ProcessId, presenceOf } from './process.ts';

/**
 * One holder at a time, across hosts, with no file locks and no comparing of clocks. Each holder creates the next
 * numbered file in the folder, and counts up in it. A contender that sees the count stand still for `expiryMs`, by its
 * own clock, creates the next number. The one before learns of that by `isHeld`.
 */
export interface Lease {
  readonly number: number;
  /** Asks the filesystem. Whatever was flushed before a `true` is seen by any successor. */
  isHeld(): boolean;
  /** The same, but an answer that is a few milliseconds old will do. It says nothing of what was flushed since. */
  seemsHeld(): boolean;
  release(): void;
}

export interface Taken {
  holder: ProcessId;
  /** Its process is there, or its count has been seen to move. */
  isAlive: boolean;
}

export interface LeaseOptions {
  expiryMs?: number;
  clock?: Clock;
  /** The new lease's number is higher than this. */
  above?: number;
}

interface Holding extends ProcessId {
  beats: number;
  released?: true;
}

export const LEASE_EXPIRY_MS = 30_000;
const BEATS_PER_EXPIRY = 10;
const FRESH_MS = 10;
const FILES_KEPT = 100;

/** Gives the function that tries once to take the lease. Between calls it remembers how long the holder has been still. */
export function contend(folder: string, options: LeaseOptions = {}): () => Lease | Taken {
  const { expiryMs = LEASE_EXPIRY_MS, clock = systemClock, above = 0 } = options;
  let watched: { beat: string; sinceMs: number; hasMoved: boolean } | undefined;
  mkdirSync(folder, { recursive: true });

  return function tryToTake(): Lease | Taken {
    const { number, holding } = latest(folder);
    if (holding && !isVacant(holding)) {
      const beat = `${number} ${holding.beats}`;
      if (watched?.beat !== beat) watched = { beat, sinceMs: clock.elapsedMs(), hasMoved: watched !== undefined };
      const isAlive = watched.hasMoved || presenceOf(holding) === 'present';
      if (clock.elapsedMs() - watched.sinceMs < expiryMs) return { holder: holding, isAlive };
    }
    return take(folder, Math.max(number, above) + 1, expiryMs, clock) ?? tryToTake();
  };
}

/** Who holds it, as far as one look can tell. A holder on another host may have died. */
export function holderOf(folder: string): ProcessId | undefined {
  const { holding } = latest(folder);
  return holding && !isVacant(holding) ? holding : undefined;
}

function take(folder: string, number: number, expiryMs: number, clock: Clock): Lease | undefined {
  const path = join(folder, String(number));
  const successor = join(folder, String(number + 1));
  const holding: Holding = { ...ownProcess(), beats: 0 };
  if (createFile(path, JSON.stringify(holding)) === 'exists') return undefined;
  const numbers = numbersIn(folder);
  // A contender that was frozen may have taken a number that was tidied away long ago.
  if (numbers.at(-1) !== number) return undefined;
  // An agent run from cron takes a lease each minute. Oldest go first, so a deposed holder always misses its own.
  for (const old of numbers.slice(0, -FILES_KEPT)) rmSync(join(folder, String(old)), { force: true });

  let isLost = false;
  let askedMs = Number.NEGATIVE_INFINITY;
  const isHeld = (): boolean => {
    const nowMs = clock.elapsedMs();
    // Opening the folder makes NFS ask the server, which it might otherwise not do for a minute.
    isLost ||= withFile(folder, 'r', () => exists(successor) || !exists(path));
    askedMs = nowMs;
    return !isLost;
  };
  const seemsHeld = (): boolean => (clock.elapsedMs() - askedMs < FRESH_MS ? !isLost : isHeld());
  const write = (change: Partial<Holding>): void => {
    try {
      if (isHeld()) replaceFile(path, JSON.stringify(Object.assign(holding, change)));
    } catch {
      // A holder that cannot write lets its lease run out, which is what the lease is for.
    }
  };
  const beat = (): void => {
    write({ beats: holding.beats + 1 });
    stopBeating = clock.after(expiryMs / BEATS_PER_EXPIRY, beat);
  };
  let stopBeating = clock.after(expiryMs / BEATS_PER_EXPIRY, beat);
  const release = (): void => {
    stopBeating();
    write({ released: true });
    isLost = true;
  };
  return { number, isHeld, seemsHeld, release };
}

function latest(folder: string): { number: number; holding?: Holding } {
  const number = numbersIn(folder).at(-1) ?? 0;
  const text = ifExists(() => readFileSync(join(folder, String(number)), 'utf8'));
  // A power cut can leave the file empty, and then its holder is gone too.
  return { number, holding: text ? JSON.parse(text) : undefined };
}

function isVacant(holding: Holding): boolean {
  return holding.released === true || presenceOf(holding) === 'absent';
}

function exists(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false }) !== undefined;
}
