import { Refusal } from '../../shared/refusal.ts';
import type { Backend } from '../../shared/services/backend.ts';
import { diffOf, renderDiff } from '../../shared/views/diff.ts';
import { type Past, readPast } from '../../shared/views/past.ts';
import { printJson, printLines } from '../terminal/print.ts';

export async function showDiff(
  backend: Backend,
  first: string,
  second: string | undefined,
  { json }: { json?: boolean },
): Promise<void> {
  const after = await readSide(backend, second ?? first);
  const before = await (second === undefined ? readPreviousAttempt(backend, after) : readSide(backend, first));
  const diff = diffOf(before, after);
  await (json ? printJson(diff) : printLines(renderDiff(diff)));
}

/** A run's own id may hold an `@`, and then it wins. */
async function readSide(backend: Backend, name: string): Promise<Past> {
  const [, runId, attempt] = /^(.+)@(\d+)$/.exec(name) ?? [];
  return runId && !(await backend.log.last(name)) ? readPast(backend, runId, Number(attempt)) : readPast(backend, name);
}

function readPreviousAttempt(backend: Backend, { state: { facts } }: Past): Promise<Past> {
  if (facts.attempt > 1) return readPast(backend, facts.run.id, facts.attempt - 1);
  throw new Refusal({
    cause: `Run ${facts.run.id} has no attempt before its first`,
    remedy: 'Name a second run to compare it with.',
  });
}
