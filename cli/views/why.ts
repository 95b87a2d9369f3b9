import { selectNodes } from '../../shared/run/select.ts';
import type { Backend } from '../../shared/services/backend.ts';
import { loadRun } from '../../shared/services/load.ts';
import { surroundingsOf } from '../../shared/views/surroundings.ts';
import { byUrgency } from '../../shared/views/tally.ts';
import { explain, renderExplanation } from '../../shared/views/why.ts';
import { plural } from '../../shared/views/words.ts';
import { printJson, printLines } from '../terminal/print.ts';

/** Each explanation may walk the whole graph. */
const MAX_EXPLAINED = 10;

export async function showWhy(
  backend: Backend,
  runId: string,
  selector: string,
  { json }: { json?: boolean },
): Promise<void> {
  const state = await loadRun(backend, runId);
  const surroundings = await surroundingsOf(backend, state.facts);
  const nodes = selectNodes(state, [selector]).toSorted(byUrgency);
  const explanations = nodes.slice(0, MAX_EXPLAINED).map((node) => explain(state, node, surroundings));
  if (json) await printJson(explanations);
  else
    await printLines(
      explanations.flatMap((explanation, index) => [...(index > 0 ? [''] : []), ...renderExplanation(explanation)]),
    );
  const rest = nodes.length - explanations.length;
  if (rest > 0) process.stderr.write(`And ${plural(rest, 'more node')}. Name one to see why.\n`);
}
