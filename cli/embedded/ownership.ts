import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { numbersIn } from '../../shared/files/durable.ts';
import type { Layout } from '../../shared/files/layout.ts';
import { contend, type Lease, type Taken } from '../../shared/files/lease.ts';

/** Gives the function that tries once to become the owner of a run's log. */
export function contendFor(layout: Layout, runId: string): () => Lease | Taken {
  // The log holds every parameter and sheet cell, and login nodes are shared. `chmod` opens it to colleagues.
  if (mkdirSync(layout.home, { recursive: true, mode: 0o700 })) writeFileSync(join(layout.home, '.gitignore'), '*\n');
  // A lease's file is not flushed and may not outlast a power cut, but the segment that bears its number does.
  return contend(layout.part(runId, 'owner'), { above: numbersIn(layout.part(runId, 'log')).at(-1) });
}
