import { remember } from '../../collections.ts';
import { quote } from '../closest.ts';
import type { PlannedNeed } from '../graph.ts';
import { type Path, refuse } from '../refuse.ts';
import { parseMomentUs } from '../time.ts';
import type { Need, Template, Until } from '../workflow.ts';
import { bindLookups, renderForNode } from './lookups.ts';
import { type Catalog, isKnown, type Node, type Selection, type Selector, type Stage } from './model.ts';
import { groupNamed, groupSelectorOf, isGroup, selectByKey, selectorOf, stageNamed, wholeOf } from './select.ts';
import { placedPath } from './values.ts';

/** What a need comes to for one node. Nothing, if that rests on a value that is not known yet. */
export type Resolver = (node: Node) => PlannedNeed | undefined;

export function resolverOf(catalog: Catalog, stage: Stage, need: Need, path: Path): Resolver {
  const bound = (template: Template) => {
    bindLookups(catalog, stage, template, path);
    return (node: Node) => renderForNode(catalog, node, template);
  };
  switch (need.kind) {
    case 'task': {
      const select = selectorOfNeed(catalog, stage, need, path, bound);
      const { until } = need;
      if (until.kind !== 'meter') return (node) => select && needOn(select(node), until);
      const threshold = bound(until.reaches);
      return (node) => select && needOn(select(node), meterReaching(until.name, threshold(node), node, path));
    }
    case 'any':
      return anyOf(need.needs.map((member, index) => resolverOf(catalog, stage, member, [...path, 'any', index])));
    case 'at': {
      const time = bound(need.time);
      return (node) =>
        outsideNeed(catalog, 'at', time(node), node, (label) => {
          return { kind: 'at', label, timeUs: momentUs(catalog, time(node), path) };
        });
    }
    case 'file':
      bindLookups(catalog, stage, need.path, path);
      return (node) => {
        const file = placedPath(catalog, node, need.path);
        return outsideNeed(catalog, 'file', file, node, (label) => {
          if (file === '') refuse(path, `the file that ${node.id} needs is empty`, 'Give it a path.');
          return { kind: 'file', label, path: file };
        });
      };
  }
}

export function needOn(selection: Selection, until: Until): PlannedNeed {
  const { label, nodes } = selection;
  if (until.kind === 'done') {
    selection.done ??= { kind: 'nodes', label, nodes, until };
    return selection.done;
  }
  const suffix =
    until.kind === 'ended' ? ' (optional)' : `:${until.name}${until.kind === 'meter' ? ` >= ${until.reaches}` : ''}`;
  selection.otherNeeds ??= new Map();
  return remember(selection.otherNeeds, suffix, () => ({ kind: 'nodes', label: label + suffix, nodes, until }));
}

/**
 * The stand-in for a produced scatter must not need all of another scatter: one failure there would skip it, and all
 * that follows it, though most of its nodes could run.
 */
export function isTooEarlyToJoin(stage: Stage, targets: readonly Stage[]): boolean {
  const { awaits, producers } = stage.table;
  return awaits !== undefined && producers.length > 0 && targets.some((target) => target.nodes.length > 1);
}

export function momentUs(catalog: Catalog, text: string, path: Path): number {
  return (
    parseMomentUs(text.trim(), catalog.plan.scheduledUs) ??
    refuse(
      path,
      `${quote(text)} is not a time`,
      'Write 2027-03-01T06:30Z, a time of day in UTC such as 06:30, or a duration from the start such as 90m.',
    )
  );
}

function selectorOfNeed(
  catalog: Catalog,
  stage: Stage,
  { task, key }: Need & { kind: 'task' },
  path: Path,
  bound: (template: Template) => (node: Node) => string,
): Selector | undefined {
  if (isGroup(task)) {
    const group = groupNamed(catalog, task, stage, path);
    return isTooEarlyToJoin(stage, group.stages) ? undefined : groupSelectorOf(stage, task, group, path);
  }
  const target = stageNamed(catalog, task, path);
  if (isTooEarlyToJoin(stage, [target])) return undefined;
  if (key === undefined) return selectorOf(stage, target, path);
  const keyOf = bound(key);
  return (node) => (isKnown(keyOf(node)) ? selectByKey(target, keyOf(node), path) : wholeOf(target));
}

function meterReaching(name: string, threshold: string, node: Node, path: Path): Until {
  if (!isKnown(threshold)) return { kind: 'event', name: 'started' };
  if (/^[+-]?\d{1,15}$/.test(threshold)) return { kind: 'meter', name, reaches: Number(threshold) };
  return refuse(path, `${node.id} waits for ${name} to reach ${quote(threshold)}`, 'Give a whole number.');
}

function anyOf(resolvers: Resolver[]): Resolver {
  const made = new Map<string, PlannedNeed>();
  return (node) => {
    const members = resolvers.map((resolve) => resolve(node));
    if (!members.every((member) => member !== undefined)) return undefined;
    const labels = members.map((member) => member.label);
    const needs = [...new Set(members)];
    return remember(made, labels.join('\n'), () => ({ kind: 'any', label: `any of (${labels.join(', ')})`, needs }));
  };
}

function outsideNeed(catalog: Catalog, kind: string, value: string, node: Node, make: (label: string) => PlannedNeed) {
  // An empty cell may be the very thing that turns the node off.
  if (!isKnown(value) || (value === '' && node.off)) return undefined;
  const label = `${kind} ${value}`;
  return remember(catalog.outsideNeeds, label, () => make(label));
}
