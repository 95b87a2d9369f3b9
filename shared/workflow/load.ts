import { dirname, parse, resolve } from 'node:path';
import type { Refusal } from '../refusal.ts';
import { nameFrom } from './compile/scalars.ts';
import { compile } from './compile.ts';
import { workflowDigest } from './digest.ts';
import { MAX_FILE_BYTES, MAX_SCRIPT_BYTES } from './limits.ts';
import { locate, located } from './locate.ts';
import { readText } from './read-file.ts';
import { fingerprintOf, isProgram, type Source } from './source.ts';
import type { Workflow } from './workflow.ts';
import { parseYaml } from './yaml.ts';

export interface LoadedWorkflow {
  workflow: Workflow;
  digest: string;
  source: Source;
  /** Turns the paths of a later refusal, as from `expand`, into places in the file. */
  locate(refusal: Refusal): Refusal;
}

/** Compiles a YAML, JSON or TypeScript file. What its names refer to is checked by `expand`. */
export async function loadWorkflow(file: string): Promise<LoadedWorkflow> {
  const absolute = resolve(file);
  const text = readText(file, MAX_FILE_BYTES);
  const texts = new Map([[absolute, text]]);
  const readScript = (path: string) => {
    const script = resolve(dirname(absolute), path);
    if (!texts.has(script)) texts.set(script, readText(script, MAX_SCRIPT_BYTES));
    return texts.get(script) ?? '';
  };
  const place = (refusal: Refusal) => locate(refusal, file, isProgram(file) ? undefined : text);

  const built = isProgram(file) && (await (await import('./program.ts')).runProgram(file));
  const name = nameFrom(parse(file).name);
  const workflow = located(() => compile(parseYaml(built || text, file), name, readScript), place);
  const source = { file: absolute, fingerprint: fingerprintOf(texts) };
  return { workflow, digest: workflowDigest(workflow), source, locate: place };
}
