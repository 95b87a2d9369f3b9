import { remember } from '../../collections.ts';
import { quote, suggest } from '../closest.ts';
import { type Path, refuse } from '../refuse.ts';
import { cellsOf } from './columns.ts';
import {
  at,
  type Catalog,
  type Column,
  describeNode,
  type Group,
  type Node,
  type Selection,
  type Selector,
  type Stage,
} from './model.ts';

export const isGroup = (name: string): boolean => name.endsWith('.*');

/** `gfs.post.f000` is in `gfs.*` and `gfs.post.*`. */
export function groupsOf(name: string): string[] {
  const groups: string[] = [];
  for (let dot = name.indexOf('.'); dot >= 0; dot = name.indexOf('.', dot + 1)) groups.push(`${name.slice(0, dot)}.*`);
  return groups;
}

export function stageNamed(catalog: Catalog, name: string, path: Path): Stage {
  return catalog.stages.get(name) ?? refuseUnknownTask(name, [...catalog.stages.keys()], path);
}

export function refuseUnknownTask(name: string, tasks: string[], path: Path): never {
  const groups = new Set(tasks.flatMap(groupsOf));
  if (isGroup(name)) refuse(path, `no other task is in the group ${quote(name)}`, suggest(name, groups));
  const remedy = groups.has(`${name}.*`) ? `For the whole group, write "${name}.*".` : suggest(name, tasks);
  return refuse(path, `there is no task ${quote(name)}`, remedy);
}

export function outputsOf(stage: Stage, name: string, path: Path | undefined): string[] {
  const cause = () => `task ${stage.task.name} has no output ${quote(name)}`;
  return stage.outputs?.get(name) ?? refuse(path, cause(), suggest(name, stage.outputs?.keys() ?? []));
}

/**
 * The key columns that two tasks share, as pairs of ours and theirs. Tables written in place share nothing, but for
 * a lookup that must find one node (`pairing`), those that are written alike do.
 */
export function sharedColumns(ours: Stage, theirs: Stage, pairing = false): [Column, Column][] {
  const free = [...ours.table.keyColumns];
  return theirs.table.keyColumns.flatMap((their): [Column, Column][] => {
    const index = free.findIndex(
      (our) => our.id === their.id || (pairing && our.inPlace && our.inPlace === their.inPlace),
    );
    return index < 0 ? [] : [[at(free.splice(index, 1), 0), their]];
  });
}

/** The join rule: the nodes of `target` that agree with a node of `stage` on every key column that they share. */
export function selectorOf(stage: Stage, target: Stage, path: Path, pairing = false): Selector {
  const shared = stage.task.each ? sharedColumns(stage, target, pairing) : [];
  if (shared.length === 0) return () => wholeOf(target);
  if (stage.table === target.table) return ({ row }) => aloneOf(at(target.nodes, row));

  const ours = shared.map(([our]) => our);
  const theirs = shared.map(([, their]) => their);
  const index = indexOf(target, theirs);
  return (node) =>
    index.get(cellsOf(ours, node.row)) ??
    refuse(
      path,
      `${describeNode(node)} selects no node of ${target.task.name}: none has ${describeCells(ours, node.row)}`,
      'Make the two tables agree.',
    );
}

/** The same over a group. `stage` itself is never among its members. */
export function groupSelectorOf(stage: Stage, pattern: string, group: Group, path: Path): Selector {
  const members = () => group.stages.filter((other) => other !== stage).sort((a, b) => a.position - b.position);
  const columns = stage.task.each ? members().flatMap((other) => sharedColumns(stage, other).map(([our]) => our)) : [];
  if (columns.length === 0 && !groupsOf(stage.task.name).includes(pattern)) {
    group.whole ??= { label: pattern, nodes: members().flatMap((member) => member.nodes) };
    const { whole } = group;
    return () => whole;
  }
  const ours = [...new Set(columns)];
  const selectors = members().map((member) => selectorOf(stage, member, path));
  const made = new Map<string, Selection>();
  return (node) =>
    remember(made, cellsOf(ours, node.row), () => ({
      label: ours.length > 0 ? `${pattern}[${describeCells(ours, node.row)}]` : pattern,
      nodes: selectors.flatMap((select) => select(node).nodes),
    }));
}

export function groupNamed(catalog: Catalog, pattern: string, stage: Stage, path: Path): Group {
  const group = catalog.groups.get(pattern);
  return group?.stages.some((member) => member !== stage)
    ? group
    : refuseUnknownTask(pattern, [...catalog.stages.keys()], path);
}

export function selectByKey(target: Stage, key: string, path: Path): Selection {
  const { name, each } = target.task;
  if (!each) refuse(path, `task ${name} is not a scatter, so it has no key ${quote(key)}`, `Write just "${name}".`);
  if (target.table.awaits) return wholeOf(target);
  target.byKey ??= new Map(target.nodes.map((node) => [node.key, node]));
  const node = target.byKey.get(key);
  return node
    ? aloneOf(node)
    : refuse(path, `task ${name} has no key ${quote(key)}`, suggest(key, target.byKey.keys()));
}

export function wholeOf(stage: Stage): Selection {
  stage.whole ??= { label: stage.task.name, nodes: stage.nodes };
  return stage.whole;
}

function aloneOf(node: Node): Selection {
  node.alone ??= { label: node.id, nodes: [node] };
  return node.alone;
}

function indexOf(target: Stage, columns: Column[]): Map<string, Selection> {
  target.byColumns ??= new Map();
  return remember(target.byColumns, columns.map((column) => column.id).join('\0'), () => {
    const isWholeKey = columns.length === target.table.keyColumns.length;
    const index = new Map<string, Selection>();
    for (const node of target.nodes) {
      const cells = cellsOf(columns, node.row);
      const known = index.get(cells);
      if (known) known.nodes.push(node);
      else if (isWholeKey) index.set(cells, aloneOf(node));
      else index.set(cells, { label: `${target.task.name}[${describeCells(columns, node.row)}]`, nodes: [node] });
    }
    return index;
  });
}

function describeCells(columns: Column[], row: number): string {
  return columns.map((column) => `${column.name.toLowerCase()}=${column.at(row)}`).join(', ');
}
