import { parseNeed, parseOwnValue } from '../need.ts';
import { type Path, refuse } from '../refuse.ts';
import type { NeedDocument } from '../schema.ts';
import type { Need } from '../workflow.ts';
import { oneOf, readBoolean, readEach } from './scalars.ts';

export function compileNeed(need: NeedDocument, path: Path): Need {
  if (typeof need !== 'object') return parseNeed(String(need), path);
  const kind = oneOf(need, ['task', 'any', 'at', 'file'], path);
  if (kind !== 'task') oneOf(need, [kind, 'optional'], path);
  const place = [...path, kind];
  switch (kind) {
    case 'task': {
      const parsed = parseNeed(String(need.task), place);
      if (!readBoolean(need.optional, [...path, 'optional'])) return parsed;
      if (parsed.until.kind === 'done') return { ...parsed, until: { kind: 'ended' } };
      const remedy = `To go on at the signal or at the end, write { any: ["${need.task}", { task: ${parsed.task}, optional: true }] }.`;
      return refuse(path, 'a need on a signal cannot be optional', remedy);
    }
    case 'any':
      if (!need.any?.length) refuse(place, '`any` is empty, so it could never be met', 'List the needs, as [a, b].');
      return { kind, needs: readEach(need.any, place, compileNeed) };
    case 'at':
      return { kind, time: parseOwnValue(String(need.at), place) };
    case 'file':
      return { kind, path: parseOwnValue(String(need.file), place) };
  }
}
