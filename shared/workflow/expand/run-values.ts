import { quote, suggest } from '../closest.ts';
import type { Plan } from '../graph.ts';
import { type Path, refuse } from '../refuse.ts';
import { describeLookup, render } from '../template.ts';
import type { Lookup, Template } from '../workflow.ts';
import { own } from './model.ts';

/** Fills in a value that belongs to no node. */
export function renderForRun(plan: Plan, template: Template, path: Path): string {
  return render(template, (lookup) => lookUpInRun(plan, lookup, path));
}

export function lookUpInRun(plan: Plan, lookup: Lookup, path: Path | undefined): string {
  if (lookup.from === 'run') return plan.runId;
  if (lookup.from !== 'params') {
    refuse(path, `${describeLookup(lookup)} has no meaning here`, 'Use params.NAME or run.id.');
  }
  return (
    own(plan.params, lookup.name) ??
    refuse(path, `there is no parameter ${quote(lookup.name)}`, suggest(lookup.name, Object.keys(plan.params)))
  );
}
