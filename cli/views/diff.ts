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
  const before = await readSide(backend, second === undefined ? previousAttempt(after) : first);
  const diff = diffOf(before, after);
  await (json ? printJson(diff) : printLines(renderDiff(diff)));
}

function readSide({ log }: Backend, name: string): Promise<Past> {
  const [, runId = name, attempt] = /^(.+)@(\d+)$/.exec(name) ?? [];
  return readPast(log, runId, attempt === undefined ? undefined : Number(attempt));
}

function previousAttempt({ state: { facts } }: Past): string {
  if (facts.attempt > 1) return `${facts.run.id}@${facts.attempt - 1}`;
  throw new Refusal({
    cause: `Run ${facts.run.id} has no attempt before its first`,
    remedy: 'Name a second run to compare it with.',
  });
}
