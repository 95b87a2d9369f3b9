import { EVENT_ID, type Event, getScalarValue, parseEvents } from 'js-yaml';
import { Refusal } from '../refusal.ts';
import type { Path } from './refuse.ts';

/** Gives each problem that has a path its place in the file. Without the text, as for a program, the path stands. */
export function locate(refusal: Refusal, file: string, text?: string): Refusal {
  let events: Event[] | undefined;
  const placeOf = (path: Path) => {
    if (text === undefined) return path.length > 0 ? `${file}: ${path.join('.')}` : file;
    events ??= parseEvents(text, {});
    const lines = text.slice(0, offsetOf(events, text, path)).split(/\r\n?|\n/);
    return `${file}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`;
  };
  return new Refusal(
    refusal.problems.map((problem) =>
      problem.path && !problem.place ? { ...problem, place: placeOf(problem.path) } : problem,
    ),
  );
}

/** Runs `work`, and gives what it refuses a place. */
export function located<Result>(work: () => Result, place: (refusal: Refusal) => Refusal): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof Refusal ? place(error) : error;
  }
}

function offsetOf(events: Event[], text: string, path: Path): number {
  const found = follow(events, text, path);
  // A field that the task does not have may have come from the defaults.
  const inherited =
    path[0] === 'tasks' && found.depth < path.length && follow(events, text, ['defaults', ...path.slice(2)]);
  return inherited && inherited.depth > 1 && inherited.depth + 1 > found.depth ? inherited.offset : found.offset;
}

/** Goes down a path as far as it is written in the file. */
function follow(events: Event[], text: string, path: Path): { offset: number; depth: number } {
  let index = 1;
  let offset = startOf(events[index]) ?? 0;
  let depth = 0;
  for (const step of path) {
    const children = childrenOf(events, index);
    const isMapping = events[index]?.type === EVENT_ID.MAPPING;
    const isKey = (child: number, position: number) => {
      const event = events[child];
      return position % 2 === 0 && event?.type === EVENT_ID.SCALAR && getScalarValue(text, event) === String(step);
    };
    const child = isMapping ? children.find(isKey) : children[Number(step)];
    if (child === undefined) break;
    offset = startOf(events[child]) ?? offset;
    index = isMapping ? child + 1 : child;
    depth++;
  }
  return { offset, depth };
}

function childrenOf(events: Event[], parent: number): number[] {
  const children: number[] = [];
  let depth = opens(events[parent]) ? 1 : 0;
  for (let index = parent + 1; depth > 0 && index < events.length; index++) {
    if (events[index]?.type === EVENT_ID.POP) depth--;
    else if (depth === 1) children.push(index);
    if (opens(events[index])) depth++;
  }
  return children;
}

function opens(event: Event | undefined): boolean {
  return event?.type === EVENT_ID.MAPPING || event?.type === EVENT_ID.SEQUENCE;
}

function startOf(event: Event | undefined): number | undefined {
  if (event?.type === EVENT_ID.SCALAR) return event.valueStart < 0 ? undefined : event.valueStart;
  if (event?.type === EVENT_ID.ALIAS) return event.anchorStart;
  return event && 'start' in event ? event.start : undefined;
}
