import { resolve } from 'node:path';
import type { RunInfo, RunRef } from '../../shared/protocol/orders.ts';
import type { Task } from '../../shared/workflow/workflow.ts';
import type { Files } from '../files.ts';
import ecflowClient from '../shell/ecflow-client.sh?raw';
import hw from '../shell/hw.sh?raw';
import { wrapper } from '../shell/wrapper.ts';
import type { SiteConfig } from '../site/config.ts';
import { LAG_FILE, runFolder } from './layout.ts';

/** The files of one run that the agent writes for its wrappers. */
export class RunSpool {
  readonly folder: string;
  readonly #written = new Set<string>();
  #additions: Task[] | undefined;

  constructor(
    private readonly files: Files,
    spool: string,
    private readonly run: RunRef,
  ) {
    this.folder = runFolder(spool, run.uid);
  }

  open(info: RunInfo, { killGraceMs, graceMs }: SiteConfig): void {
    const { files, folder } = this;
    this.#written.clear();
    // The closed folder keeps all that is in it private, so jobs can keep their own umask.
    files.makeFolder(resolve(folder, '..'));
    files.makeFolder(folder, 0o700);
    for (const name of ['bin', 'texts', 'tries', 'jobs']) files.makeFolder(`${folder}/${name}`);
    this.put('live', () => this.run.id);
    this.put('wrapper.sh', () => wrapper);
    this.put('grace', () => `${Math.ceil(killGraceMs / 1000)}\n`);
    this.put(LAG_FILE, () => `${graceMs}\n`);
    this.put('bin/hw', () => hw);
    if (info.workflow.ecflow) this.put('bin/ecflow_client', () => ecflowClient);
  }

  /** Once only, since a second writing would look like a changed input. */
  deliver(workdir: string, delivered: Record<string, string>): void {
    if (this.files.stat(`${this.folder}/delivered`)) return;
    for (const [name, base64] of Object.entries(delivered)) {
      const path = resolve(workdir, name);
      this.files.makeFolder(resolve(path, '..'));
      this.files.write(path, Buffer.from(base64, 'base64'));
    }
    this.put('delivered', () => '');
  }

  /** Returns the file's path. One that is right is left alone, because a job on another host may be reading it. */
  put(name: string, content: () => string): string {
    const path = `${this.folder}/${name}`;
    if (this.#written.has(name)) return path;
    const bytes = Buffer.from(content());
    if (!this.files.read(path)?.equals(bytes)) this.files.write(path, bytes, 0o700);
    this.#written.add(name);
    return path;
  }

  /** The allow list trusts a task that the run's own tries added, and so must a successor's. */
  keepAddition(name: string, tasks: Task[]): void {
    this.files.makeFolder(`${this.folder}/added`);
    this.files.write(`${this.folder}/added/${name}.json`, JSON.stringify(tasks));
    this.#additions = this.#additions?.concat(tasks);
  }

  additions(): Task[] {
    const { files, folder } = this;
    this.#additions ??= files
      .list(`${folder}/added`)
      .filter((name) => name.endsWith('.json'))
      .flatMap((name) => JSON.parse(files.read(`${folder}/added/${name}`)?.toString() || '[]') as Task[]);
    return this.#additions;
  }

  isThere(): boolean {
    return this.files.stat(this.folder) !== undefined;
  }

  close(): void {
    this.files.remove(`${this.folder}/live`);
  }
}

export function liveRuns(files: Files, spool: string): RunRef[] {
  return files.list(spool).flatMap((uid) => {
    const id = files.read(`${spool}/${uid}/live`)?.toString();
    return id ? [{ id, uid }] : [];
  });
}
