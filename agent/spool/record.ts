import { dirname } from 'node:path';
import type { Launch, RunInfo, RunRef } from '../../shared/protocol/orders.ts';
import { ecflowPathOf } from '../../shared/views/ecflow/path.ts';
import { under } from '../../shared/workflow/expand/paths.ts';
import { isFilePath } from '../../shared/workflow/graph.ts';
import type { SiteConfig } from '../site/config.ts';
import { containerCommand } from './container.ts';
import { blockOf } from './layout.ts';
import type { RunSpool } from './run-spool.ts';
import { planScript } from './script.ts';

/** What a run's launches share. */
export interface Setting {
  run: RunRef;
  info: RunInfo;
  /** Absolute. */
  workdir: string;
  spool: RunSpool;
  texts: Map<string, string>;
  config: SiteConfig;
}

/**
 * All that a wrapper is told of a launch, as one line of ASCII, so that no locale can misread it. Any other byte is
 * spelled `\xHH`, and `-` stands for nothing. Its head has spaces between its fields, and its body has tabs:
 *
 *     BLOCK/ID, the length of the body, time limit, checks...
 *     folder, set-up, program, call, the number of command words, those words, NAME=value...
 *
 * The checks are paths, each after a letter: an `i`nput, a `d`irectory to make, an `o`utput, or a `s`heet to sum.
 */
export function recordOf(launch: Launch, setting: Setting): string {
  const folder = under(setting.workdir, launch.cwd ?? '.');
  const variables = variablesOf(launch, setting);
  const script = planScript(textOf(launch.script, setting), variables);
  const path = setting.spool.put(`texts/${launch.script}.sh`, () => script.text);
  const image = launch.placement?.container;
  const assignments = [...variables].map(([name, value]) => `${name}=${value}`);

  // An image sets variables of its own, so the task's are set inside it.
  const words = image
    ? [
        ...containerCommand(image, launch, folder, setting),
        '/usr/bin/env',
        ...assignments,
        ...(script.interpreter ?? ['/bin/bash']),
        path,
      ]
    : [...(script.interpreter ?? []), path];
  const setUp = setUpOf(launch, setting);
  const call = words.length === 1 && setUp === '-' && !variables.has('PATH') ? script.call : undefined;

  const fields = [folder, setUp, call?.program ?? '-', call?.line ?? '-', String(words.length)];
  const rest = [...fields, ...words, ...(image ? [] : assignments)].map((field) => escaped(field, /[^ -[\]-~]+/g));
  const body = `${rest.join('\t')}\n`;
  const name = `${blockOf(launch.id)}/${launch.id}`;
  return `${name} ${body.length} ${Math.ceil(launch.timeSeconds ?? 0)} ${checksOf(launch, folder, setting)}\t${body}`;
}

export function launchIdOf(record: string): number {
  return Number.parseInt(record.slice(record.indexOf('/') + 1), 10);
}

/** A launch's inputs or outputs that are files, in the order in which the wrapper numbers them. */
export function filesOf(paths: Record<string, string> | string[] | undefined): string[] {
  return paths ? Object.values(paths).filter(isFilePath) : [];
}

export function textOf(id: string, { texts }: Setting): string {
  const text = texts.get(id);
  if (text === undefined || !/^\w+$/.test(id)) throw new Error(`the text "${id}" was never sent`);
  return text;
}

function variablesOf(launch: Launch, setting: Setting): Map<string, string> {
  const { run, info, workdir, spool } = setting;
  const place = (path: string) => (launch.cwd === undefined ? path : under(workdir, path));
  const variables = new Map(info.workflow.ecflow ? ecflowVariables(launch, setting) : []);
  for (const [name, value] of Object.entries(launch.env ?? {})) variables.set(name, value);
  for (const [name, path] of Object.entries({ ...launch.inputs, ...launch.outputs })) variables.set(name, place(path));
  for (const [name, id] of Object.entries(launch.lists ?? {})) {
    const file = spool.put(`texts/${id}.list`, () => textOf(id, setting));
    variables.set(name, file);
  }
  return variables
    .set('HEADWATER_RUN', run.id)
    .set('HEADWATER_NODE', launch.node)
    .set('HEADWATER_TRY', String(launch.try))
    .set('HEADWATER_CPUS', String(launch.cpus));
}

function ecflowVariables(launch: Launch, { run, info }: Setting): [string, string][] {
  return [
    ['ECF_NAME', ecflowPathOf(info.workflow.name, launch.node)],
    ['ECF_TRYNO', String(launch.try)],
    ['ECF_PASS', `${run.uid}-${launch.id}`],
    ['ECF_RID', String(launch.id)],
    // Heads read these under `set -u`. No server can listen on port 0, should one call ecFlow's own client.
    ['ECF_HOST', 'localhost'],
    ['ECF_PORT', '0'],
  ];
}

function setUpOf({ placement }: Launch, { config: { setup }, spool }: Setting): string {
  const file = setup ? spool.put('texts/setup.sh', () => setup) : '-';
  return [file, ...(placement?.modules ?? [])].join('\n');
}

function checksOf(launch: Launch, folder: string, { workdir }: Setting): string {
  const absolute = (path: string) => under(workdir, path);
  const outputs = filesOf(launch.outputs);
  const folders = new Set(outputs.map((path) => dirname(absolute(path)))).add(folder);
  folders.delete(workdir);
  const checks = [
    ...filesOf(launch.inputs).map((path) => `i${absolute(path)}`),
    ...[...folders].map((path) => `d${path}`),
    ...outputs.map((path) => `${launch.sheets?.includes(path) ? 's' : 'o'}${absolute(path)}`),
  ];
  return checks.map((check) => escaped(check, /[^!-[\]-~]+/g)).join(' ');
}

function escaped(text: string, unsafe: RegExp): string {
  return text.replace(unsafe, (run) => Buffer.from(run).toString('hex').replace(/../g, '\\x$&'));
}
