import { readlink, realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { hasCode } from '../../shared/files/missing.ts';
import type { Launch, RunInfo } from '../../shared/protocol/orders.ts';
import { quote } from '../../shared/workflow/closest.ts';
import { workflowDigest } from '../../shared/workflow/digest.ts';
import { isFilePath, splitNodeId } from '../../shared/workflow/graph.ts';
import type { Task, Template } from '../../shared/workflow/workflow.ts';
import type { Bounds } from '../look.ts';
import type { AllowList } from './config.ts';

/** The site's verdicts on one run. Each is the cause of a refusal, or none. They reject if the filesystem fails. */
export interface Gate {
  /** The run as a whole is refused. */
  refusal?: string;
  /** `added` are the tasks that the run's own tries asked for, as the agent read them. */
  whyRefused(launch: Launch, script: string, added: Task[]): Promise<string | undefined>;
  /** The path is absolute, or relative to the workdir. */
  whyOutside(path: string): Promise<string | undefined>;
}

/** Takes nothing in an order on trust: whoever can write to the site's queue can make an order say anything. */
export async function openGate(allow: AllowList, info: RunInfo, workdir: string): Promise<Gate> {
  const tasks = new Map(info.workflow.tasks.map((task) => [task.name, task]));
  const whyOutside = allow.folders ? await boundsOf(allow.folders, workdir) : async () => undefined;
  const refusal = whyUnlisted(allow, info) ?? (await whyOutside(workdir));
  return {
    refusal,
    whyOutside,
    async whyRefused(launch, script, added) {
      if (refusal) return refusal;
      const { task: name } = splitNodeId(launch.node);
      const candidates = [tasks.get(name) ?? [], added.filter((task) => task.name === name)].flat();
      if (allow.workflows && !candidates.some((task) => isLaunchOf(task, launch, script))) {
        return `the order for ${quote(launch.node)} does not match the workflow that the site allows`;
      }
      const files = [...Object.values(launch.inputs ?? {}), ...Object.values(launch.outputs ?? {})];
      return whyOutside(launch.cwd ?? workdir, ...files.filter(isFilePath));
    },
  };
}

/** For a user's question, which names no workflow. A site that lists only workflows answers about its root alone. */
export function questionBounds({ folders }: AllowList, root: string): Promise<Bounds> {
  return boundsOf(folders ?? [root], root);
}

async function boundsOf(allowed: string[], base: string) {
  const folders = (await Promise.all(allowed.map((folder) => placeOf(folder)))).filter((place) => place !== undefined);
  const isInside = (place: string) => folders.some((folder) => join(place, '/').startsWith(join(folder, '/')));
  return async (...paths: string[]): Promise<string | undefined> => {
    // `..` after a link leads to one place as the kernel reads it, and to another once the path is tidied.
    const spellings = paths.flatMap((path) => [isAbsolute(path) ? path : `${base}/${path}`, resolve(base, path)]);
    for (const spelling of new Set(spellings)) {
      const place = await placeOf(spelling);
      if (!place || !isInside(place)) return `${quote(place ?? spelling)} is outside the folders that the site allows`;
    }
    return undefined;
  };
}

function whyUnlisted({ workflows }: AllowList, { workflow }: RunInfo): string | undefined {
  const digest = workflows && workflowDigest(workflow);
  if (!digest || workflows.includes(digest)) return undefined;
  return `the site does not allow this workflow: its digest, ${digest}, is not in allow.workflows`;
}

/** An extra variable such as BASH_ENV, or another container or scheduler option, would run code as surely as a script. */
function isLaunchOf(task: Task, launch: Launch, script: string): boolean {
  const inputs = Object.entries(task.inputs ?? {}).map(([name, { path }]) => [name, path] as const);
  return (
    task.script === script &&
    isDeepStrictEqual(withoutUnset(task.placement), withoutUnset(launch.placement)) &&
    hasValuesOf(Object.entries(task.env ?? {}), launch.env, (written, value) => written === value) &&
    hasValuesOf(inputs, launch.inputs) &&
    hasValuesOf(Object.entries(task.outputs ?? {}), launch.outputs) &&
    hasValuesOf(Object.entries(task.lists ?? {}), launch.lists)
  );
}

/** The same names, and where the workflow writes a value out in full, one that `agrees` with it. */
function hasValuesOf(
  templates: (readonly [string, Template])[],
  values: Record<string, string> = {},
  agrees: (written: string, value?: string) => boolean = () => true,
): boolean {
  return (
    templates.length === Object.keys(values).length &&
    templates.every(
      ([name, written]) =>
        Object.hasOwn(values, name) && (typeof written !== 'string' || agrees(written, values[name])),
    )
  );
}

function withoutUnset(fields: object = {}): object {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

const UNRESOLVABLE = ['ELOOP', 'ENAMETOOLONG', 'EACCES', 'ERR_INVALID_ARG_VALUE'];

/** Where a path leads through all its links, though its end may not exist yet. None if it leads nowhere. */
async function placeOf(path: string, linksLeft = 40): Promise<string | undefined> {
  try {
    return await realpath(path);
  } catch (error) {
    if (hasCode(error, ...UNRESOLVABLE) || linksLeft === 0) return undefined;
    if (!hasCode(error, 'ENOENT', 'ENOTDIR')) throw error;
  }
  const folder = await placeOf(dirname(path), linksLeft);
  if (!folder) return undefined;
  const place = join(folder, basename(path));
  // Writing to a link that dangles creates its target.
  const target = await readlink(place).catch(() => undefined);
  return target === undefined ? place : placeOf(isAbsolute(target) ? target : `${folder}/${target}`, linksLeft - 1);
}
