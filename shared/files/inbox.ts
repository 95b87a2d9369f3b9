import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Reply, Request } from '../protocol/commands.ts';
import { replaceFile } from './durable.ts';
import { ifExists } from './missing.ts';

/** How other processes, on any host, send commands to the owner of an embedded run. */
export class Inbox {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
    mkdirSync(folder, { recursive: true });
  }

  post(name: string, request: Request): void {
    replaceFile(join(this.#folder, `${name}.request`), JSON.stringify(request));
  }

  /** Listing the folder makes NFS look again for a name that it has once found missing. */
  replyTo(name: string): Reply | undefined {
    return readdirSync(this.#folder).includes(`${name}.reply`) ? this.#read(`${name}.reply`) : undefined;
  }

  forget(name: string): void {
    for (const kind of ['request', 'reply']) rmSync(join(this.#folder, `${name}.${kind}`), { force: true });
  }

  /** A request is removed only once it has its reply. One that is read twice is known by its id. */
  async answerAll(answer: (request: Request) => Promise<Reply>): Promise<void> {
    for (const file of readdirSync(this.#folder).filter((name) => name.endsWith('.request'))) {
      const request = this.#read<Request>(file);
      if (request)
        replaceFile(join(this.#folder, file.replace(/request$/, 'reply')), JSON.stringify(await answer(request)));
      rmSync(join(this.#folder, file), { force: true });
    }
  }

  #read<Content>(file: string): Content | undefined {
    const text = ifExists(() => readFileSync(join(this.#folder, file), 'utf8'));
    return text ? JSON.parse(text) : undefined;
  }
}
