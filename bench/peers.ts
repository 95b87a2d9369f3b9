import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Bench, medianOf } from './harness.ts';
import { type Contender, commandsFor, installPeers } from './peers/contenders.ts';
import { chain, checkRan, largestOf, montageLike, readShape, rnaseqLike, type Shape, single, wide } from './shapes.ts';

const ORCHESTRATORS: Contender[] = ['Parsl', 'HyperQueue', 'Snakemake'];
/** A peer that takes this many times as long as Headwater cannot decide a goal, and is stopped. */
const PATIENCE = 3;
const LEAST_PATIENCE_SECONDS = 15;
const TIMED_OUT = 124;

/** Headwater beside make and three orchestrators, on the same DAGs, in turns. */
export async function peers(bench: Bench): Promise<void> {
  await installPeers(bench);
  const middling = bench.files.length > 0 ? bench.files.map(readShape) : [rnaseqLike(), montageLike()];
  const widest = wide(bench.quick ? 500 : 10_000);

  for (const shape of [single(), ...middling, widest, chain(bench.quick ? 100 : 1000)]) {
    const commands = await commandsFor(bench, shape);
    const finished = await race(bench, shape, commands);
    if (shape === largestOf(middling)) await compareResumes(bench, shape, commands, finished);
    if (shape === widest) await compareDryRuns(bench, shape, commands);
  }
}

/** Gives the folder of a finished run of each that finished one. */
async function race(
  bench: Bench,
  shape: Shape,
  commands: Record<Contender, string[]>,
): Promise<Map<Contender, string>> {
  const times = new Map<Contender, number[]>(
    (['Headwater', 'Headwater with scripts', 'make', ...ORCHESTRATORS] as const).map((name) => [name, []]),
  );
  const finished = new Map<Contender, string>();
  const fastest = (names: Contender[]) => Math.min(...names.map((name) => medianOf(times.get(name) ?? []) || Infinity));
  let limit = Infinity;

  for (let round = 0; round < bench.repeats; round++) {
    for (const [name, seconds] of times) {
      // One run is enough of a peer that is far from the fastest.
      if (round > 0 && ORCHESTRATORS.includes(name) && fastest([name]) > 1.5 * fastest(ORCHESTRATORS)) continue;
      const cwd = withOutFolder(bench);
      const command = ORCHESTRATORS.includes(name)
        ? ['timeout', '-s', 'KILL', String(limit), ...commands[name]]
        : commands[name];
      const timing = await bench.time(command, { cwd }).catch((error) => {
        if (error.signal !== 'SIGKILL' && error.exitCode !== TIMED_OUT) throw error;
      });
      if (!timing) continue;
      checkRan(shape, cwd);
      seconds.push(timing.seconds);
      finished.set(name, cwd);
      if (name === 'Headwater') limit = Math.ceil(Math.max(LEAST_PATIENCE_SECONDS, PATIENCE * timing.seconds));
    }
  }
  for (const [name, seconds] of times) {
    if (seconds.length === 0) bench.note(`${shape.name}: ${name} was stopped after ${limit} s`);
    else
      bench.report(
        `${shape.name}: ${name}${seconds.length < bench.repeats ? ' (one run)' : ''}`,
        medianOf(seconds),
        's',
      );
  }
  const size = shape.tasks.length;
  const atLeast = size === 1 ? 4 : size < 500 ? 3 : 2;
  const best = Math.min(limit, fastest(ORCHESTRATORS));
  bench.report(`${shape.name}: faster than the fastest orchestrator`, best / fastest(['Headwater']), 'x', { atLeast });
  bench.report(`${shape.name}: the same, with scripts`, best / fastest(['Headwater with scripts']), 'x');
  return finished;
}

async function compareResumes(
  bench: Bench,
  shape: Shape,
  commands: Record<Contender, string[]>,
  finished: Map<Contender, string>,
) {
  const [ours, theirs] = [finished.get('Headwater') ?? '', finished.get('Snakemake') ?? withOutFolder(bench)];
  await bench.time(commands.Snakemake, { cwd: theirs });
  const resume = () => bench.headwater(['resume', 'bench'], { cwd: ours });
  await compare(bench, `${shape.name}, resume with nothing to do`, 8, resume, () =>
    bench.time(commands.Snakemake, { cwd: theirs }),
  );
}

async function compareDryRuns(bench: Bench, shape: Shape, commands: Record<Contender, string[]>): Promise<void> {
  const dryRun = (name: Contender) => () => bench.time([...commands[name], '--dry-run'], { cwd: withOutFolder(bench) });
  await compare(bench, `${shape.name}, dry run`, 20, dryRun('Headwater'), dryRun('Snakemake'));
}

type Timed = () => Promise<{ seconds: number }>;

async function compare(bench: Bench, name: string, atLeast: number, ours: Timed, theirs: Timed): Promise<void> {
  const rounds = [];
  while (rounds.length < bench.repeats) rounds.push({ ours: await ours(), theirs: await theirs() });
  const headwater = medianOf(rounds.map((round) => round.ours.seconds));
  const snakemake = medianOf(rounds.map((round) => round.theirs.seconds));
  bench.report(`${name}: Headwater`, headwater, 's');
  bench.report(`${name}: Snakemake`, snakemake, 's');
  bench.report(`${name}: faster than Snakemake`, snakemake / headwater, 'x', { atLeast });
}

export function withOutFolder(bench: Bench): string {
  const folder = bench.folder();
  mkdirSync(join(folder, 'out'));
  return folder;
}
