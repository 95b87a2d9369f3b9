import { remember } from '../collections.ts';
import { textIdOf } from '../digest.ts';
import type { Launch } from '../protocol/orders.ts';
import type { Task } from '../workflow/workflow.ts';

export interface Text {
  id: string;
  text: string;
}

const scripts = new WeakMap<Task, Text>();
const lists = new WeakMap<readonly string[], Text>();
let lastScript: Text | undefined;

/** A checkpoint has none. */
export function scriptOf(task: Task): Text | undefined {
  const { script } = task;
  if (script === undefined) return undefined;
  // Generated workflows give thousands of tasks the same command.
  if (lastScript?.text !== script) lastScript = remember(scripts, task, () => textOf(script));
  return lastScript;
}

export function listOf(members: readonly string[]): Text {
  return remember(lists, members, () => textOf(members.map((member) => `${member}\n`).join('')));
}

export function textIdsOf(launch: Launch | undefined): string[] {
  return launch ? [launch.script, ...Object.values(launch.lists ?? {})] : [];
}

function textOf(text: string): Text {
  return { id: textIdOf(text), text };
}
