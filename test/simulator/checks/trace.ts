import { renderRows } from '../../../shared/trace/rows.ts';
import { TRACE_HEADER } from '../../../shared/trace/schema.ts';
import type { Stores } from '../cloud/stores.ts';
import type { World } from '../world/world.ts';

/** However it was written, in parts and by rivals, each attempt's trace must be the log rendered in one go. */
export function checkTraces(world: World, { commits, traces, publishedAttempt }: Stores): void {
  const attempts = commits.at(-1)?.summary.attempt ?? 0;
  world.expect(publishedAttempt === attempts, '7: the latest trace is published', () => `${publishedAttempt}`);
  const columns = TRACE_HEADER.split('\t').length;
  let latest = '';
  for (let attempt = 1; attempt <= attempts; attempt++) {
    const own = commits.filter(({ summary }) => summary.attempt === attempt);
    const stored = traces.get(attempt)?.text ?? '';
    world.expect(stored === TRACE_HEADER + own.map(renderRows).join(''), '7: the trace is the log', () => stored);

    const rows = stored
      .split('\n')
      .slice(1, -1)
      .map((line) => line.split('\t'));
    world.expect(
      rows.every((cells) => cells.length === columns),
      '9: a value stays in its cell',
      () => stored,
    );
    const told = own
      .flatMap(({ events }) => events.map(({ type }) => type))
      .filter((type) => /^(run|node|operator|cache)\./.test(type));
    world.expect(rows.map((cells) => cells[2]).join() === told.join(), '7: each event has its row', () => stored);
    for (const [timestamp = ''] of rows) {
      world.expect(timestamp > latest, '7: timestamps increase', () => timestamp);
      latest = timestamp;
    }
  }
}
