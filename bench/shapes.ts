import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Bench } from './harness.ts';

export interface Shape {
  name: string;
  /** Each after its parents. */
  tasks: { id: string; parents: string[] }[];
}

/** One plain call, which the wrapper's fork expands and runs itself. */
export const TOUCH = 'touch "out/$HEADWATER_NODE"';
/** The same work as a script, which gets a shell of its own. */
export const TOUCH_SCRIPT = 'cd out && touch "$HEADWATER_NODE"';

export const single = (): Shape => ({ ...layered([1]), name: '1 task' });

export const chain = (length: number): Shape => ({ ...layered(Array(length).fill(1)), name: `chain of ${length}` });

export const wide = (width: number): Shape => ({ ...layered([width, 1]), name: `wide ${width} and a gather` });

/** As many tasks and levels as nf-core's rnaseq on its test data. */
export const rnaseqLike = (): Shape => layered([15, 6, 6, 5, 10, 11, 12, 86, 35, 11]);

/** The stages of a three-band Montage mosaic. */
export const montageLike = (): Shape => layered([108, 1890, 3, 3, 108, 3, 3, 4]);

/** A task has two parents in a narrower level above, or its share of a wider one. */
function layered(widths: number[]): Shape {
  const tasks: Shape['tasks'] = [];
  let above: string[] = [];
  for (const width of widths) {
    const share = above.length / width;
    const level = Array.from({ length: width }, (_, index) => {
      const first = Math.floor(index * share);
      const parents = above.slice(first, Math.max(first + 2, Math.floor((index + 1) * share)));
      return { id: `t${tasks.length + index}`, parents };
    });
    for (const task of level) tasks.push(task);
    above = level.map(({ id }) => id);
  }
  return { name: `layered ${tasks.length}`, tasks };
}

export function largestOf(shapes: Shape[]): Shape | undefined {
  return shapes.toSorted((one, other) => other.tasks.length - one.tasks.length)[0];
}

export function readShape(file: string): Shape {
  const tasks: Shape['tasks'] = JSON.parse(readFileSync(file, 'utf8')).workflow.specification.tasks;
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const sorted = new Map<string, Shape['tasks'][number]>();
  const visit = (id: string): void => {
    if (sorted.has(id)) return;
    const parents = byId.get(id)?.parents ?? [];
    parents.forEach(visit);
    sorted.set(id, { id, parents });
  };
  for (const { id } of tasks) visit(id);
  return { name: `${basename(file).split('-')[0]} ${tasks.length}`, tasks: [...sorted.values()] };
}

export function writeWfFormat(bench: Bench, { tasks }: Shape): string {
  const file = join(bench.folder(), 'shape.json');
  const specification = { tasks: tasks.map(({ id, parents }) => ({ name: id, id, parents, children: [] })) };
  writeFileSync(file, JSON.stringify({ name: 'shape', schemaVersion: '1.5', workflow: { specification } }));
  return file;
}

/** A workflow file with one task written out for each of the shape's. */
export async function writeWorkflow(bench: Bench, shape: Shape, command = TOUCH): Promise<string> {
  const cwd = bench.folder();
  const { stdout } = await bench.headwater(['import', 'wfformat', writeWfFormat(bench, shape), '--command', command], {
    cwd,
  });
  writeFileSync(join(cwd, 'shape.yaml'), stdout);
  return join(cwd, 'shape.yaml');
}

/** Throws unless every task left its file in out/, none of them before a parent's. */
export function checkRan({ name, tasks }: Shape, folder: string): void {
  const files = readdirSync(join(folder, 'out'));
  const times = new Map(files.map((file) => [file, statSync(join(folder, 'out', file)).mtimeMs]));
  const timeOf = (id: string) => times.get(id) ?? Number.NaN;
  const wrong = tasks.find(
    ({ id, parents }) => !times.has(id) || parents.some((parent) => timeOf(parent) > timeOf(id)),
  );
  if (wrong) throw new Error(`${name}: ${wrong.id} did not run, or ran before a parent.`);
}
