import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import pLimit from 'p-limit';
import { describeUsage, dollarsOf, type Usage } from './cloud-meter.ts';
import { type BenchStack, startStack } from './cloud-stack.ts';
import type { Bench } from './harness.ts';
import { chain, checkRan, largestOf, montageLike, readShape, TOUCH, writeWorkflow } from './shapes.ts';

const CORES = 2;
const MINUTES_A_MONTH = 43_200;
/** What no emulator shows: the one CloudWatch alarm, and the most that Lambda's idle polls of one queue can cost. */
const UNSEEN_DOLLARS_A_MONTH = 0.1 + 0.32;

/** The deployed stack on MiniStack. Handlers' times, and so their cost, are this machine's and not Lambda's. */
export async function cloud(bench: Bench): Promise<void> {
  const plain = await startStack(bench, false);
  await plain.withAgent(CORES, () => againstEmbedded(bench, plain)).finally(plain.stop);
  await metered(bench, [instantChain, manyRuns, largeRun]);
}

/** What it costs while little or nothing happens. This is nearly all waiting. */
export function waiting(bench: Bench): Promise<void> {
  return metered(bench, [idle, minuteTasks]);
}

async function metered(bench: Bench, measures: ((bench: Bench, stack: BenchStack) => Promise<void>)[]): Promise<void> {
  const stack = await startStack(bench, true);
  try {
    for (const measure of measures) await measure(bench, stack);
  } finally {
    await stack.stop();
  }
}

async function againstEmbedded(bench: Bench, stack: BenchStack): Promise<void> {
  const shapes = bench.files.length > 0 ? bench.files.map(readShape) : [montageLike()];
  for (const shape of shapes) {
    const file = await writeWorkflow(bench, shape);
    const ratio = await bench.median(async () => {
      const [cwd, runId] = [bench.folder(), crypto.randomUUID()];
      mkdirSync(join(cwd, 'out'));
      const embedded = await bench.headwater(['run', file, '-j', String(CORES)], { cwd });
      const workdir = stack.prepare(runId);
      const deployed = await stack.headwater('run', file, '--id', runId);
      for (const folder of [cwd, workdir]) checkRan(shape, folder);
      return deployed.seconds / embedded.seconds;
    });
    bench.report(
      `${shape.name}: deployed, against embedded`,
      ratio,
      'x',
      shape === largestOf(shapes) ? { atMost: 3 } : undefined,
    );
  }
}

async function idle(bench: Bench, stack: BenchStack): Promise<void> {
  const minutes = bench.quick ? 1 : 2;
  const usage = await stack.withAgent(CORES, async () => {
    // From halfway between two sweeps, each minute holds exactly one.
    await stack.untilSwept();
    await pause(30_000);
    return stack.meter(() => pause(minutes * 60_000));
  });
  const dollars = (dollarsOf(usage) / minutes) * MINUTES_A_MONTH + UNSEEN_DOLLARS_A_MONTH;
  bench.report('an idle deployment with one site, a month', dollars, '$', { atMost: 1 });
  bench.note(`  in ${minutes} min: ${describeUsage(usage)}`);
}

async function instantChain(bench: Bench, stack: BenchStack): Promise<void> {
  const shape = chain(bench.quick ? 50 : 1000);
  const [file, workdir] = [await writeWorkflow(bench, shape), stack.prepare('chain')];
  const usage = await stack.withAgent(CORES, () => stack.meter(() => stack.run(file, 'chain')));
  checkRan(shape, workdir);
  reportCost(bench, shape.name, usage, shape.tasks.length, 12);
}

/** Their ends are spread out, as a cluster's are, so that few share a message. */
async function minuteTasks(bench: Bench, stack: BenchStack): Promise<void> {
  const [count, slots, run] = bench.quick
    ? [20, 10, 'sleep $((2 + RANDOM % 3))']
    : [300, 100, 'sleep $((30 + RANDOM % 60)).$RANDOM'];
  const file = stack.workflow({ step: { each: { range: [1, count] }, run } });
  const usage = await stack.withAgent(slots, () => stack.meter(() => stack.run(file, 'minutes')));
  reportCost(bench, `${count} tasks of ${bench.quick ? 'seconds' : 'a minute'}, ${slots} at once`, usage, count);
}

async function manyRuns(bench: Bench, stack: BenchStack): Promise<void> {
  const runIds = Array.from({ length: bench.quick ? 10 : 200 }, (_, index) => `many-${index}`);
  const file = stack.workflow({
    step: { each: { range: [1, 4] }, run: 'true' },
    last: { needs: ['step'], run: 'true' },
  });
  // With no agent yet, none can end before the last has begun.
  await pLimit(CORES).map(runIds, (runId) => stack.headwater('run', file, '--id', runId, '--detach'));
  const startMs = performance.now();
  await stack.withAgent(CORES, () => stack.untilFinished(runIds));
  bench.report(`${runIds.length} runs at once, of 5 tasks each`, (performance.now() - startMs) / 1000, 's');
}

async function largeRun(bench: Bench, stack: BenchStack): Promise<void> {
  const count = bench.quick ? 3000 : 100_000;
  const file = stack.workflow({
    step: { each: { range: [1, count - 1] }, run: TOUCH },
    all: { needs: ['step'], run: TOUCH },
  });
  const out = join(stack.prepare('large'), 'out');
  await stack.withAgent(CORES, async (agent) => {
    await stack.headwater(
      'run',
      stack.workflow({ wait: { needs: [{ file: 'never' }], run: 'true' } }),
      '--id',
      'other',
      '--detach',
    );
    const startMs = performance.now();
    const usage = await stack.meter(async () => {
      const running = stack.run(file, 'large');
      while (readdirSync(out).length < count / 2) await Promise.race([running, pause(count / 20)]);
      for (const command of ['status', 'cancel']) {
        bench.report(`meanwhile, ${command} of another run`, (await stack.headwater(command, 'other')).seconds, 's');
      }
      // A new function has a processor to itself.
      agent.kill('SIGSTOP');
      const seconds = await coldAdvance(stack, 'large').finally(() => agent.kill('SIGCONT'));
      bench.report(`a cold advance, halfway through ${count} nodes`, seconds, 's', { atMost: 1 });
      await running;
    });
    if (readdirSync(out).length !== count) throw new Error('Some tasks of the large run left no file.');
    bench.report(`one run of ${count} nodes`, (performance.now() - startMs) / 1000, 's', { atMost: 600 });
    reportCost(bench, `wide ${count}`, usage, count, 1);
  });
}

async function coldAdvance({ env }: BenchStack, runId: string): Promise<number> {
  const script = fileURLToPath(new URL('cloud-cold.ts', import.meta.url));
  return Number((await execa({ env, preferLocal: true })`tsx ${script} ${env.HEADWATER_STACK} ${runId}`).stdout);
}

function reportCost(bench: Bench, name: string, usage: Usage, tasks: number, atMost?: number): void {
  const goal = atMost === undefined ? undefined : { atMost };
  bench.report(`${name}: a million such tasks`, (dollarsOf(usage) / tasks) * 1e6, '$', goal);
  bench.note(`  ${describeUsage(usage)}`);
}
