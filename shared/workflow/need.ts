import { quote } from './closest.ts';
import { type Path, refuse } from './refuse.ts';
import { lookupsOf, parseTemplate } from './template.ts';
import type { Need, Template, Until } from './workflow.ts';

const NEED = /^([\w.-]+(?:\.\*)?)(?:\[(.+)\])?(?::([\w.-]+)(?: *>= *(\S.*))?)?$/;
const MAX_NEED_LENGTH = 2000;

/** Reads `index`, `gfs.post.*`, `align[S01_1]`, `model:ready` or `model:hour >= 12`. */
export function parseNeed(text: string, path?: Path): Need & { kind: 'task' } {
  const [, task, key, signal, threshold] = (text.length <= MAX_NEED_LENGTH && NEED.exec(text.trim())) || [];
  if (task === undefined || (key !== undefined && task.endsWith('*'))) {
    refuse(
      path,
      `${quote(text)} is not a need`,
      'Write TASK, GROUP.*, TASK[KEY], TASK:EVENT or TASK:METER >= NUMBER. Several needs go in a list, as [a, b].',
    );
  }
  const until = untilOf(signal, threshold, path);
  return key === undefined
    ? { kind: 'task', task, until }
    : { kind: 'task', task, key: parseOwnValue(key, path), until };
}

/** A value that is read before any task has run, and so may not name an output. */
export function parseOwnValue(text: string, path: Path | undefined): Template {
  const template = parseTemplate(text, path);
  if (lookupsOf(template).some((lookup) => lookup.from === 'tasks')) {
    refuse(
      path,
      `${quote(text)} looks up an output, which gives its path and never what is in it`,
      'Use a parameter or a column. To decide during the run, let a task produce a table or call `hw add`.',
    );
  }
  return template;
}

function untilOf(name: string | undefined, threshold: string | undefined, path: Path | undefined): Until<Template> {
  if (name === undefined) return { kind: 'done' };
  if (threshold === undefined) return { kind: 'event', name };
  return { kind: 'meter', name, reaches: parseOwnValue(threshold, path) };
}
