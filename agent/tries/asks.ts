import { dirname, resolve } from 'node:path';
import type { Answer } from '../../shared/protocol/orders.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Need, Task } from '../../shared/workflow/workflow.ts';
import { errorMessage, isLasting } from '../errors.ts';
import type { Files } from '../files.ts';
import { askPath } from '../spool/layout.ts';
import { sumOf } from '../spool/stamp.ts';
import type { Ask } from '../spool/status-lines.ts';

export type Asked = { kind: 'add'; ask: string; tasks: Task[] } | { kind: 'wait'; ask: string; needs: Need[] };

/** What a try asked with `hw add` or `hw wait`, or `undefined` until all of it shows on this host. Bad text is refused. */
export async function readAsk(files: Files, folder: string, launch: number, entry: Ask): Promise<Asked | undefined> {
  const { ask } = entry;
  const bytes = files.read(askPath(folder, launch, ask, 'ask'));
  if (!bytes || sumOf(bytes) !== entry.sum) return undefined;
  const { compileAddition, parseNeed } = await import('./parsers.ts');
  const text = new TextDecoder().decode(bytes);
  if (entry.kind === 'wait')
    return {
      kind: 'wait',
      ask,
      needs: text
        .split('\0')
        .slice(0, -1)
        .map((need) => parseNeed(need)),
    };
  const readScript = (path: string) => readScriptFile(files, resolve(dirname(entry.file), path));
  return { kind: 'add', ask, tasks: compileAddition(text, readScript) };
}

function readScriptFile(files: Files, path: string): string {
  let reason = 'there is no such file';
  try {
    const bytes = files.read(path);
    if (bytes) return new TextDecoder().decode(bytes);
  } catch (error) {
    if (!isLasting(error)) throw error;
    reason = errorMessage(error);
  }
  throw new Refusal({
    cause: `the script ${path} cannot be read: ${reason}`,
    remedy: 'Give its path from the folder of the file that adds it.',
  });
}

export function writeAnswer(files: Files, folder: string, { launch, ask, exitCode, refusal }: Answer): void {
  files.write(askPath(folder, launch, ask, 'answer'), `${exitCode}\n${refusal ? `hw: ${refusal}\n` : ''}`);
}
