import { relative, resolve } from 'node:path';
import type { Launch, RunInfo } from '../shared/protocol/orders.ts';
import type { Task } from '../shared/workflow/workflow.ts';
import { errorMessage, isLasting } from './errors.ts';
import type { Bounds } from './look.ts';
import type { RunSpool } from './spool/run-spool.ts';
import type { Site } from './world.ts';

/** On what terms the site serves a run. */
export interface Admission {
  workdir: string;
  /** Why none of its launches can start. */
  refusal?: string;
  /** Both are there only if the site has an allow list. */
  bounds?: Bounds;
  whyRefused?(launch: Launch, script: string, added: Task[]): Promise<string | undefined>;
}

/** Makes the run's workdir and writes the files that came with it, if the site allows that. Throws if it cannot tell. */
export async function admit(site: Site, spool: RunSpool, info: RunInfo): Promise<Admission> {
  const workdir = resolve(site.root, info.workdir);
  const { allow } = site.config;
  const gate = allow && (await (await import('./site/allow.ts')).openGate(allow, info, workdir));
  const admission: Admission = { workdir, refusal: gate?.refusal };
  if (gate) {
    admission.bounds = async (path) => gate.refusal ?? gate.whyOutside(path);
    admission.whyRefused = (launch, script, added) => gate.whyRefused(launch, script, added);
  }
  for (const name of Object.keys(info.files ?? {})) {
    const path = resolve(workdir, name);
    if (/^(\.\.(\/|$)|$)/.test(relative(workdir, path)))
      admission.refusal ??= `the file ${name} is not within the workdir`;
    admission.refusal ??= await admission.bounds?.(path);
  }
  admission.refusal ??= furnish(site, spool, info, workdir);
  return admission;
}

function furnish({ files }: Site, spool: RunSpool, info: RunInfo, workdir: string): string | undefined {
  try {
    files.makeFolder(workdir);
    if (info.files) spool.deliver(workdir, info.files);
    return undefined;
  } catch (error) {
    if (!isLasting(error)) throw error;
    return `the workdir ${workdir} could not be set up: ${errorMessage(error)}`;
  }
}
