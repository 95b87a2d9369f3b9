import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { Browser } from 'playwright-core';
import type { Bench, CommandOptions } from './harness.ts';
import { chromiumPath, launchChromium } from './page/browser.ts';
import { withOutFolder } from './peers.ts';
import { type Uses, usesOfFiles, usesOfRun } from './scale/uses.ts';
import { checkRan, type Shape, wide, writeWfFormat, writeWorkflow } from './shapes.ts';

const MEMORY_GOALS_MB: Record<number, number> = { 10000: 120, 100000: 500 };

/** Runs the shape to its end, and gives the seconds that took and the ways to use the result. */
type Trial = (size: number, shape: Shape, browser: Browser | undefined) => Promise<{ seconds: number; uses: Uses }>;

/** Every command, the client and the page, on ever wider embedded runs. */
export async function scale(bench: Bench): Promise<void> {
  await climb(bench, async (size, shape, browser) => {
    const files = { workflow: await writeWorkflow(bench, shape), wfformat: writeWfFormat(bench, shape) };
    const place = { cwd: withOutFolder(bench) };
    const { seconds, peakMb } = await bench.weigh(['run', files.workflow, '--id', 'bench', '-j', '2'], place);
    checkRan(shape, place.cwd);
    const atMost = MEMORY_GOALS_MB[size];
    bench.report(`run, ${size} nodes: largest process`, peakMb, 'MB', atMost ? { atMost } : undefined);
    const uses = { ...(await usesOfFiles(bench, 'bench', place, files)), ...usesOfRun(bench, 'bench', place, browser) };
    return { seconds, uses };
  });

  const cwd = bench.folder();
  writeFileSync(join(cwd, 'flow.yaml'), 'tasks: { only: { run: "true" } }');
  await bench.headwater(['run', 'flow.yaml', '--id', 'first'], { cwd });
  const logOf = (runId: string) => join(cwd, '.headwater/runs', runId, 'log');
  await listMany(bench, { cwd }, async (runId) => cpSync(logOf('first'), logOf(runId), { recursive: true }));
}

/** The same on MiniStack, with a local agent. */
export async function scaleDeployed(bench: Bench): Promise<void> {
  const stack = await (await import('./cloud-stack.ts')).startStack(bench, false);
  const place = { cwd: stack.root, env: stack.env };
  const trial: Trial = async (size, shape, browser) => {
    const runId = `wide-${size}`;
    const [file, workdir] = [await writeWorkflow(bench, shape), stack.prepare(runId)];
    const { seconds } = await stack.headwater('run', file, '--id', runId);
    checkRan(shape, workdir);
    await stack.untilFinished([runId]);
    return { seconds, uses: usesOfRun(bench, runId, place, browser) };
  };
  try {
    await stack.withAgent(2, async () => {
      await climb(bench, trial);
      const client = await (await import('../library/client.ts')).openClient({ stack: stack.env.HEADWATER_STACK });
      const file = stack.workflow({ only: {} });
      await listMany(bench, place, (id) => client.start(file, { id }));
    });
  } finally {
    await stack.stop();
  }
}

/** Ten times the input may cost twelve times the time. */
async function climb(bench: Bench, trial: Trial): Promise<void> {
  const sizes = bench.quick ? [100, 1000] : [100, 10_000, 100_000];
  const times = new Map<string, number[]>();
  const browser = chromiumPath ? await launchChromium() : undefined;
  try {
    for (const size of sizes) {
      const record = (name: string, seconds: number): void => {
        times.set(name, [...(times.get(name) ?? []), seconds]);
        bench.report(`${name}, ${size} nodes`, seconds, 's');
      };
      const { seconds, uses } = await trial(size, wide(size), browser);
      record('run (one run)', seconds);
      for (const [name, use] of Object.entries(uses)) record(name, await bench.median(use));
    }
  } finally {
    await browser?.close();
  }
  for (const [name, seconds] of times) {
    const [smaller = 0, larger = 0] = seconds.slice(-2);
    bench.report(`${name}: ${sizes.at(-1)} nodes against ${sizes.at(-2)}`, larger / smaller, 'x', { atMost: 12 });
  }
}

async function listMany(bench: Bench, place: CommandOptions, addRun: (runId: string) => Promise<unknown>) {
  const runIds = Array.from({ length: bench.quick ? 100 : 1000 }, (_, index) => `many-${index}`);
  await pLimit(2).map(runIds, addRun);
  const seconds = await bench.median(async () => (await bench.headwater(['ls'], place)).seconds);
  bench.report(`ls, ${runIds.length} runs`, seconds, 's');
}
