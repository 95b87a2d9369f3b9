import { expect } from 'vitest';
import type { Clock } from '../../shared/clock.ts';
import { contend, holderOf, type Lease, type Taken } from '../../shared/files/lease.ts';
import { ownProcess } from '../../shared/files/process.ts';
import { test } from '../support/workspace.ts';

/** Its timers never fire, which is how a frozen process looks to others. */
function frozenClock(): Clock & { ms: number } {
  const clock = { ms: 0, nowUs: () => 0, elapsedMs: () => clock.ms, after: () => () => {} };
  return clock;
}

function held(outcome: Lease | Taken): Lease {
  if (!('isHeld' in outcome)) throw new Error('The lease is taken.');
  return outcome;
}

test('a lease has one holder until it is released', ({ workspace }) => {
  const tryToTake = contend(workspace.folder, { clock: frozenClock() });
  const first = held(tryToTake());

  expect(tryToTake()).toMatchObject({ holder: { pid: process.pid }, isAlive: true });
  first.release();
  expect([holderOf(workspace.folder), first.isHeld(), held(tryToTake()).number]).toEqual([undefined, false, 2]);
});

test('a holder on this host whose process is gone is succeeded at once', ({ workspace }) => {
  workspace.write('7', JSON.stringify({ ...ownProcess(), start: 'another process with this pid', beats: 3 }));

  expect(held(contend(workspace.folder, { clock: frozenClock() })()).number).toBe(8);
});

test("another host's holder is succeeded only once its count has stood still for the whole expiry", ({ workspace }) => {
  const beat = (beats: number) => workspace.write('1', JSON.stringify({ ...ownProcess(), host: 'elsewhere', beats }));
  const clock = frozenClock();
  const tryToTake = contend(workspace.folder, { clock, expiryMs: 1000 });

  beat(0);
  expect(tryToTake()).toMatchObject({ isAlive: false });
  clock.ms = 999;
  beat(1);
  expect(tryToTake()).toMatchObject({ isAlive: true });
  clock.ms = 1998;
  expect(tryToTake()).toHaveProperty('holder');
  clock.ms = 1999;
  expect(held(tryToTake()).number).toBe(2);
});

test('a frozen holder finds that it was succeeded, even after its successor has been tidied away', ({ workspace }) => {
  const clock = frozenClock();
  const frozen = held(contend(workspace.folder, { clock })());
  const tryToTake = contend(workspace.folder, { clock, expiryMs: 0 });
  for (let taken = 0; taken < 105; taken++) held(tryToTake());

  expect([workspace.exists('2'), frozen.isHeld()]).toEqual([false, false]);
});
