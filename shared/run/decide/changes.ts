import type { Seen } from '../../protocol/look.ts';
import { plural } from '../../views/words.ts';
import { isFilePath } from '../../workflow/graph.ts';
import type { Recipe } from '../events.ts';
import { listed } from '../listed.ts';
import type { RunNode, RunState, Work } from '../state.ts';
import { scriptOf } from '../texts.ts';
import { signatureOf, valuesOf } from './recipe.ts';

// Each function gives a `rerun_reason`, with the old and the new value, or nothing if there is no such change.

export function changeOfScript({ planned }: RunNode, earlier: Work): string | undefined {
  const script = planned.off ? '' : (scriptOf(planned.task)?.id ?? '');
  if (script === earlier.recipe.script) return undefined;
  return `command changed: script was ${earlier.recipe.script || 'none'}, now ${script || 'none'}`;
}

export function changeOfDefinition(state: RunState, node: RunNode, earlier: Work, recipe: Recipe): string | undefined {
  const before = earlier.recipe;
  if (earlier.off !== node.planned.off) return `params changed: when was ${!earlier.off}, now ${!node.planned.off}`;

  const command = differences(commandOf(before), commandOf(recipe));
  const params = [
    ...differences(before.env, recipe.env),
    ...differences(before.outputs, recipe.outputs),
    ...differences(
      { cwd: before.cwd, workdir: earlier.workdir },
      { cwd: recipe.cwd, workdir: state.net.graph.workdir },
    ),
  ];
  if (command.length > 0 || params.length > 0) {
    const what = [command.length > 0 && 'command', params.length > 0 && 'params'].filter(Boolean).join(' and ');
    return `${what} changed: ${listed([...command, ...params], 5)}`;
  }
  const inputs = differences(before.inputs, recipe.inputs);
  if (inputs.length > 0) return `input changed: ${listed(inputs, 5)}`;
  return changeOfMembers('dependencies changed: ', earlier.needs ?? [], node.planned.needs.map(signatureOf));
}

export function changeOfLists(state: RunState, node: RunNode, earlier: Work, recipe: Recipe): string | undefined {
  const before = earlier.recipe.lists ?? {};
  const name = Object.keys({ ...before, ...recipe.lists }).find((key) => before[key] !== recipe.lists?.[key]);
  if (name === undefined) return undefined;
  const was =
    state.texts
      .get(before[name] ?? '')
      ?.split('\n')
      .slice(0, -1) ?? [];
  const now = valuesOf(state, node).lists?.[name] ?? [];
  const heading = `input changed: list ${name} `;
  const moved = now.findIndex((member, index) => member !== was[index]);
  const reordered = `is in another order: line ${moved + 1} was ${quoted(was[moved])}, now ${quoted(now[moved])}`;
  const resized = `had ${plural(was.length, 'line')}, now ${now.length}`;
  return (
    changeOfMembers(heading, was, now) ?? `${heading}${was.length === now.length && moved >= 0 ? reordered : resized}`
  );
}

export function changeOfFiles({ recipe, inputs, forced }: Work, files: Seen['files']): string | undefined {
  for (const [name, path] of Object.entries(recipe.inputs ?? {})) {
    // No try stands behind an operator's word, so nothing is known of the inputs that it had.
    if (forced || !isFilePath(path) || files[path] === inputs?.[path]) continue;
    return `input changed: ${name} (${path}) was ${inputs?.[path] ?? 'unknown'}, now ${files[path] ?? 'missing'}`;
  }
  const missing = Object.entries(recipe.outputs ?? {}).filter(([, path]) => isFilePath(path) && !files[path]);
  return missing.length > 0
    ? `output missing: ${listed(missing.map(([name, path]) => `${name} (${path})`))}`
    : undefined;
}

export function filesOf({ recipe: { inputs, outputs } }: Work): string[] {
  return inputs || outputs ? [...Object.values(inputs ?? {}), ...Object.values(outputs ?? {})].filter(isFilePath) : [];
}

export function isSame(one: unknown, other: unknown): boolean {
  return one === other || JSON.stringify(one) === JSON.stringify(other);
}

/** The software around a script decides its result as much as the script does. */
function commandOf({ script, placement }: Recipe): Record<string, string | undefined> {
  return { script: script || undefined, modules: placement?.modules?.join(' '), container: placement?.container };
}

type Named = Record<string, string | undefined> | undefined;

function differences(before: Named, after: Named): string[] {
  if (!before && !after) return [];
  return Object.keys({ ...before, ...after })
    .filter((name) => before?.[name] !== after?.[name])
    .map((name) => `${name} was ${quoted(before?.[name])}, now ${quoted(after?.[name])}`);
}

function changeOfMembers(heading: string, before: readonly string[], after: readonly string[]): string | undefined {
  if (before.length === after.length && before.every((member, index) => member === after[index])) return undefined;
  const [was, now] = [new Set(before), new Set(after)];
  const gone = before.filter((member) => !now.has(member));
  const come = after.filter((member) => !was.has(member));
  if (gone.length === 0 && come.length === 0) return undefined;
  if (gone.length > 0 && come.length > 0) return `${heading}was ${listed(gone)}, now ${listed(come)}`;
  return gone.length > 0 ? `${heading}no longer has ${listed(gone)}` : `${heading}now also has ${listed(come)}`;
}

const MAX_VALUE_SHOWN = 200;

function quoted(value: string | undefined): string {
  if (value === undefined) return 'unset';
  return `"${value.length > MAX_VALUE_SHOWN ? `${value.slice(0, MAX_VALUE_SHOWN)}...` : value}"`;
}
