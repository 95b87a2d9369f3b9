import type { Files } from '../../../agent/files.ts';
import type { Actor } from '../world/actor.ts';
import { EPOCH_US, Fault, type World } from '../world/world.ts';

export const MAX_LAG_MS = 2000;

interface File {
  text: string;
  /** Rises with each write to the disk, and stands for the modification time. */
  version: number;
  /** What the agent's host sees of a compute node's writes so far. */
  shown: { text: string; version: number } | undefined;
}

/** A shared filesystem. Compute nodes see it as it is. The agent's host may see their writes late, or in part. */
export class Disk {
  readonly #files = new Map<string, File>();
  readonly #folders = new Map<string, Set<string>>([['', new Set()]]);
  #version = 0;

  constructor(private readonly world: World) {}

  file(path: string): Readonly<File> | undefined {
    return this.#files.get(path);
  }

  isFolder(path: string): boolean {
    return this.#folders.has(path);
  }

  has(path: string): boolean {
    return this.#files.has(path) || this.#folders.has(path);
  }

  /** A write on the agent's host. */
  put(path: string, text: string): void {
    const file = this.#store(path, text);
    file.shown = { text, version: file.version };
  }

  /** A write on a compute node. */
  putFromAfar(path: string, text: string): void {
    const { world } = this;
    const file = this.#store(path, text);
    const { version } = file;
    const show = () => {
      if ((file.shown?.version ?? 0) <= version) file.shown = { text, version };
    };
    if (world.strikes('fileHalfWritten')) {
      const part = text.slice(0, world.random.between(text.lastIndexOf('\n', text.length - 2) + 1, text.length));
      file.shown = { text: world.random.chance(0.5) ? part : part.padEnd(text.length, '\0'), version };
    } else if (!world.strikes('fileLate')) return void show();
    world.timeline.after(world.random.between(1, MAX_LAG_MS), show);
  }

  remove(path: string): void {
    if (this.#files.delete(path)) this.#folders.get(parentOf(path))?.delete(nameOf(path));
  }

  makeFolder(path: string): void {
    if (this.#folders.has(path)) return;
    if (this.#files.has(path)) throw Object.assign(new Fault(`${path} exists`), { code: 'EEXIST' });
    this.makeFolder(parentOf(path));
    this.#folders.get(parentOf(path))?.add(nameOf(path));
    this.#folders.set(path, new Set());
  }

  /** With an actor, any call may fail, even after it has taken effect, and the actor may die at any write. */
  viewOf(actor?: Actor): Files {
    const check = () => {
      if (actor && (!actor.isAlive || this.world.strikes('diskFailed'))) throw new Fault('input/output error');
    };
    const change = <Result>(effect: () => Result): Result => {
      actor?.survives();
      check();
      const result = effect();
      actor?.survives();
      check();
      return result;
    };
    return {
      read: (path, offset = 0, maxBytes = Number.POSITIVE_INFINITY) => {
        check();
        const shown = this.#files.get(path)?.shown;
        return shown && Buffer.from(shown.text).subarray(offset, offset + maxBytes);
      },
      stat: (path) => {
        check();
        if (this.#folders.has(path)) return { isFolder: true, size: 0, modifiedNs: 0n };
        const shown = this.#files.get(path)?.shown;
        const modifiedNs = BigInt(EPOCH_US) * 1000n + BigInt(shown?.version ?? 0);
        return shown && { isFolder: false, size: Buffer.byteLength(shown.text), modifiedNs };
      },
      list: (folder) => {
        check();
        const names = [...(this.#folders.get(folder) ?? [])];
        return names.filter(
          (name) => this.#files.get(`${folder}/${name}`)?.shown ?? this.isFolder(`${folder}/${name}`),
        );
      },
      makeFolder: (path) => change(() => this.makeFolder(path)),
      write: (path, content) => change(() => this.put(path, content.toString())),
      create: (path, content) =>
        change(() => {
          if (this.has(path)) return false;
          this.put(path, content);
          return true;
        }),
      remove: (path) => change(() => this.remove(path)),
    };
  }

  #store(path: string, text: string): File {
    const file = this.#files.get(path) ?? { text, version: 0, shown: undefined };
    file.text = text;
    file.version = ++this.#version;
    this.makeFolder(parentOf(path));
    this.#folders.get(parentOf(path))?.add(nameOf(path));
    this.#files.set(path, file);
    return file;
  }
}

function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/'));
}

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}
