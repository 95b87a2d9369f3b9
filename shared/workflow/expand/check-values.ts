import { quote } from '../closest.ts';
import { MAX_VALUE_BYTES } from '../limits.ts';
import { type Path, refuse } from '../refuse.ts';
import { lookupsOf, render } from '../template.ts';
import type { Template } from '../workflow.ts';
import { lookedUp, lookUp, outputOf } from './lookups.ts';
import { at, type Catalog, describeNode, isKnown, type Node, type Stage } from './model.ts';
import { identityOf } from './paths.ts';
import { outputsOf } from './select.ts';
import { cwdOf, envValue, inputValue, outputPath } from './values.ts';

/** Works out a task's outputs, and refuses any value of any of its nodes that could not be run with. */
export function settleValues(catalog: Catalog, stage: Stage): void {
  const { name: task, env, inputs, outputs, lists } = stage.task;
  if (outputs) {
    const paths = (template: Template) => stage.nodes.map((node) => outputPath(catalog, node, template));
    stage.outputs = new Map(Object.entries(outputs).map(([name, template]) => [name, paths(template)]));
  }
  if (stage.table.awaits || !(env || inputs || outputs || lists)) return;

  const running = stage.nodes.filter((node) => !node.off);
  const check = <Value>(field: string, record: Record<string, Value> = {}, one: Check<Value>) => {
    for (const [name, value] of Object.entries(record)) {
      const path = ['tasks', task, field, name];
      for (const node of running) one(catalog, node, value, path, name);
    }
  };
  check('outputs', outputs, claimOutput);
  check('inputs', inputs, checkInput);
  check('env', env, checkEnv);
  check('lists', lists, checkList);
  for (const [name, template] of Object.entries(lists ?? {})) checkMembers(catalog, stage, template, name);
}

/** Gives up what `settleValues` claimed, even if it got only part of the way. */
export function releaseOutputs(catalog: Catalog, stage: Stage): void {
  for (const paths of stage.outputs?.values() ?? []) {
    for (const path of paths) {
      const identity = identityOf(path, catalog.workdir);
      if (catalog.writers.get(identity)?.stage === stage) catalog.writers.delete(identity);
    }
  }
}

type Check<Value> = (catalog: Catalog, node: Node, value: Value, path: Path, name: string) => void;

function claimOutput(catalog: Catalog, node: Node, _: Template, path: Path, name: string): void {
  const output = outputOf(node, name);
  if (!isKnown(output)) return;
  if (output === '') refuse(path, `output ${name} of ${describeNode(node)} is empty`, 'Give it a path.');
  checkLength(output, node, path);
  const identity = identityOf(output, catalog.workdir);
  const writer = catalog.writers.get(identity);
  if (writer && writer !== node) {
    refuse(
      path,
      `${describeNode(writer)} and ${describeNode(node)} both have the output ${quote(output)}`,
      writer.stage === node.stage ? 'Put {{ key }} in its path.' : 'Give each a path of its own.',
    );
  }
  catalog.writers.set(identity, node);
}

function checkInput(
  catalog: Catalog,
  node: Node,
  input: { path: Template; optional?: true },
  path: Path,
  name: string,
) {
  const value = inputValue(catalog, node, input, () => true);
  if (value === '' && !input.optional) {
    refuse(
      path,
      `input ${name} of ${describeNode(node)} is empty`,
      'Fill it in, or write the input as { path: ..., optional: true }.',
    );
  }
  checkLength(value, node, path);
  const identity = identityOf(value, catalog.workdir);
  for (const paths of node.stage.outputs?.values() ?? []) {
    if (identityOf(at(paths, node.row), catalog.workdir) !== identity || !isKnown(value)) continue;
    refuse(
      path,
      `${quote(value)} is both an input and an output of ${describeNode(node)}`,
      'Write the result to another path: a try that fails half-way would damage its own input.',
    );
  }
}

function checkEnv(catalog: Catalog, node: Node, template: Template, path: Path): void {
  checkLength(envValue(catalog, node, template), node, path);
  if (node.task.cwd !== undefined) checkReachable(catalog, node, template, path);
}

function checkList(catalog: Catalog, node: Node, template: Template, path: Path): void {
  const around = render(template, (lookup) => (lookup.from === 'tasks' ? '' : lookUp(catalog, node, lookup)));
  if (around.includes('\n')) refuseLineBreak(around, node, path);
  if (node.task.cwd !== undefined) checkReachable(catalog, node, template, path);
}

function checkMembers(catalog: Catalog, stage: Stage, template: Template, name: string): void {
  const path = ['tasks', stage.task.name, 'lists', name];
  if (stage.task.cwd !== undefined && catalog.workdir.includes('\n')) {
    refuseLineBreak(catalog.workdir, at(stage.nodes, 0), path);
  }
  for (const lookup of lookupsOf(template)) {
    if (lookup.from !== 'tasks') continue;
    for (const target of lookedUp(stage, lookup, true).targets) {
      const paths = outputsOf(target, lookup.output, path);
      const broken = target.nodes.find((member) => !member.off && at(paths, member.row).includes('\n'));
      if (broken) refuseLineBreak(at(paths, broken.row), broken, path);
    }
  }
}

function refuseLineBreak(text: string, node: Node, path: Path): never {
  const cause = `${quote(text)}, of ${describeNode(node)}, holds a line break`;
  return refuse(path, cause, 'A list has one path a line. Name the file by {{ key }}.');
}

/** Only the site knows its root, so no path leads from an absolute folder to a workdir under that root. */
function checkReachable(catalog: Catalog, node: Node, template: Template, path: Path): void {
  if (catalog.workdir.startsWith('/') || !cwdOf(catalog, node)?.startsWith('/')) return;
  if (!lookupsOf(template).some((lookup) => lookup.from === 'tasks')) return;
  refuse(
    path,
    `${node.id} runs in an absolute \`cwd\`, from which outputs under the site's root cannot be named`,
    'Give the workflow an absolute `workdir`, or the task a relative `cwd`.',
  );
}

function checkLength(value: string, node: Node, path: Path): void {
  // UTF-8 takes at most three bytes for each unit of a string.
  if (value.length * 3 <= MAX_VALUE_BYTES || new TextEncoder().encode(value).length <= MAX_VALUE_BYTES) return;
  refuse(
    path,
    `this value of ${describeNode(node)} is over ${MAX_VALUE_BYTES / 1024} KiB, which no environment variable can hold`,
    'Put it in a file, and pass the path.',
  );
}
