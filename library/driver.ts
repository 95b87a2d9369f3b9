import { execFile, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';
import { taskRef } from '../shared/workflow/builder.ts';
import type { NeedOptions, TaskOptions, TaskRef } from '../shared/workflow/builder-types.ts';

/** Grows the run that the script is a task of. */
export interface Driver {
  /** Tasks join the run together, at the next `waitFor` or `close`. */
  addTask<Output extends string = never>(name: string, options: TaskOptions<Output>): TaskRef<Output>;
  /** Makes a task that has not yet joined the run wait for something more. */
  addDependency(task: TaskRef | string, need: NeedOptions): void;
  /** Resolves when the needs are met, and rejects with the reason if they never can be. The default is all that was added. */
  waitFor(...needs: (TaskRef | string)[]): Promise<void>;
  /** Sends the last tasks, and does not wait for them: whatever needs this script's task does. */
  close(): Promise<void>;
}

/** Keeps a command line well within what the system allows. */
const NEEDS_PER_WAIT = 500;

export function openDriver(): Driver {
  if (!process.env.HEADWATER_NODE) throw new Error('A driver must run inside a task of a Headwater run.');
  const unsent = new Map<string, TaskOptions>();
  const sent = new Set<string>();
  let isClosed = false;

  const send = () => {
    if (unsent.size === 0) return;
    const tasks = Object.fromEntries(unsent);
    unsent.clear();
    add(tasks);
    for (const name of Object.keys(tasks)) sent.add(name);
  };
  // A script that forgets to close must not succeed with its last tasks dropped.
  const sendAtExit = (exitCode: number) => {
    try {
      if (exitCode === 0) send();
    } catch (error) {
      process.stderr.write(`${error}\n`);
      process.exitCode = 1;
    }
  };
  process.once('exit', sendAtExit);

  return {
    addTask(name, options) {
      if (isClosed) throw new Error(`Cannot add ${name}: the driver is closed.`);
      const earlier = unsent.get(name);
      if (earlier && JSON.stringify(earlier) !== JSON.stringify(options)) {
        throw new Error(`A different task called ${name} has been added already. Give this one another name.`);
      }
      unsent.set(name, JSON.parse(JSON.stringify(options)));
      return taskRef(name);
    },
    addDependency(task, need) {
      const options = unsent.get(nameOf(task));
      if (!options) throw new Error(`Cannot change ${nameOf(task)}: it has not been added since the last waitFor.`);
      options.needs = [...(options.needs ?? []), need];
    },
    async waitFor(...needs) {
      send();
      const names = needs.length > 0 ? needs.map(nameOf) : [...sent];
      while (names.length > 0) await wait(names.splice(0, NEEDS_PER_WAIT));
    },
    async close() {
      isClosed = true;
      process.off('exit', sendAtExit);
      send();
    },
  };
}

function nameOf(task: TaskRef | string): string {
  return typeof task === 'string' ? task : task.name;
}

function add(tasks: Record<string, TaskOptions>): void {
  const { status, stderr, error } = spawnSync('hw', ['add', '-'], {
    input: JSON.stringify({ tasks }),
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(`The tasks were not added: ${stderr?.trim() || error}`);
}

async function wait(needs: string[]): Promise<void> {
  try {
    await promisify(execFile)('hw', ['wait', ...needs]);
  } catch (error) {
    throw new Error(`The wait failed: ${(error as { stderr?: string }).stderr?.trim() || error}`);
  }
}
