import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Definition } from '../../shared/protocol/commands.ts';
import { Refusal } from '../../shared/refusal.ts';
import { bindParams } from '../../shared/workflow/params.ts';
import { isSourceUnchanged } from '../../shared/workflow/source.ts';

export interface Defined {
  definition: Definition;
  /** Runs the steps, and gives any refusal of theirs its file and line. */
  locating<Value>(steps: () => Promise<Value>): Promise<Value>;
}

type Compiled = Pick<Definition, 'workflow' | 'digest' | 'source'>;

/** `base` is the folder that an embedded run was started in. A deployed run has none. */
export async function defineFrom(file: string, given: Record<string, string>, base?: string): Promise<Defined> {
  const { locate, ...compiled } = await load(file);
  return define(compiled, async () => locate, given, { base, folder: dirname(resolve(file)) });
}

/** The run's file as it is now, or another, with the parameters that the run was given and any new ones. */
export async function redefine(
  before: Definition,
  file?: string,
  given: Record<string, string> = {},
): Promise<Defined> {
  const { source, base } = before;
  const path = file ?? source?.file;
  if (path !== undefined && file === undefined && !existsSync(path)) {
    throw new Refusal({
      cause: `the run's workflow file, ${path}, is not here`,
      remedy: 'Say where it is with --file.',
    });
  }
  const isUnchanged = file === undefined && (!source || isSourceUnchanged(source));
  const loaded = isUnchanged || path === undefined ? undefined : await load(path);
  const { workflow, digest } = loaded ?? before;
  const kept = Object.entries(before.given).filter(([name]) => Object.hasOwn(workflow.params, name));
  const locator = async () => (loaded ?? (path === undefined ? undefined : await load(path)))?.locate;
  const folder = path === undefined ? before.folder : dirname(resolve(path));
  const compiled = { workflow, digest, source: loaded?.source ?? source };
  return define(compiled, locator, given, { base, folder }, Object.fromEntries(kept));
}

async function define(
  { workflow, digest, source }: Compiled,
  locator: () => Promise<((refusal: Refusal) => Refusal) | undefined>,
  fresh: Record<string, string>,
  { base, folder }: Pick<Definition, 'base' | 'folder'>,
  kept: Record<string, string> = {},
): Promise<Defined> {
  const typed = { ...kept, ...fresh };
  async function locating<Value>(steps: () => Promise<Value>): Promise<Value> {
    try {
      return await steps();
    } catch (error) {
      const hasPaths = error instanceof Refusal && error.problems.some(({ path, place }) => path && !place);
      throw hasPaths ? ((await locator())?.(error) ?? error) : error;
    }
  }
  const resolvePath = (path: string, from: 'given' | 'default'): string => {
    if (from === 'given') return Object.values(fresh).includes(path) ? resolve(path) : path;
    return folder === undefined ? path : resolve(folder, path);
  };
  const params = await locating(async () => bindParams(workflow, typed, resolvePath));
  // They are kept as bound, so that a path means the same file wherever the resume is typed.
  const given = Object.fromEntries(Object.entries(params).filter(([name]) => Object.hasOwn(typed, name)));
  return { definition: { workflow, digest, params, given, source, base, folder }, locating };
}

async function load(file: string) {
  return (await import('../../shared/workflow/load.ts')).loadWorkflow(file);
}
