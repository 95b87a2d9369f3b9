import { dirname, resolve } from 'node:path';
import { compileAddition } from '../../shared/workflow/addition.ts';
import { MAX_SCRIPT_BYTES } from '../../shared/workflow/limits.ts';
import { parseNeed } from '../../shared/workflow/need.ts';
import type { Need, Task } from '../../shared/workflow/workflow.ts';
import { isLasting } from '../errors.ts';
import type { Files } from '../files.ts';
import { askPath } from '../spool/layout.ts';
import { sumOf } from '../spool/stamp.ts';
import type { Ask } from '../spool/status-lines.ts';

export type Asked = { kind: 'add'; ask: string; tasks: Task[] } | { kind: 'wait'; ask: string; needs: Need[] };

/** What a try asked with `hw add` or `hw wait`, or `undefined` until all of it shows on this host. Bad text is refused. */
export function readAsk(files: Files, folder: string, launch: number, entry: Ask): Asked | undefined {
  const { ask } = entry;
  const bytes = files.read(askPath(folder, launch, ask, 'ask'));
  if (!bytes || sumOf(bytes) !== entry.sum) return undefined;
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
  return { kind: 'add', ask, tasks: compile(files, text, entry.file) };
}

/** Scripts are named from the folder of the file that adds them. */
function compile(files: Files, text: string, file: string): Task[] {
  let outage: unknown;
  const readScript = (path: string) => {
    try {
      const bytes = files.read(resolve(dirname(file), path), 0, MAX_SCRIPT_BYTES + 1);
      if (bytes) return bytes.toString();
    } catch (error) {
      if (!isLasting(error)) outage = error;
      throw error;
    }
    throw new Error('there is no such file');
  };
  try {
    return compileAddition(text, readScript, file.endsWith('/-') ? undefined : file);
  } catch (error) {
    // The compiler makes a refusal of any script that it could not read.
    throw outage ?? error;
  }
}
