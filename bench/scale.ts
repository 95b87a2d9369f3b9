import { cpSync } from 'node:fs';
import { join } from 'node:path';
import type { Bench } from './harness.ts';
import { withOutFolder } from './peers.ts';
import { checkRan, wide, writeWfFormat, writeWorkflow } from './shapes.ts';

const MEMORY_GOALS_MB: Record<number, number> = { 10000: 120, 100000: 500 };

/** Every command that users call, on ever wider runs. Ten times the input may cost twelve times the time. */
export async function scale(bench: Bench): Promise<void> {
  const sizes = bench.quick ? [100, 1000] : [100, 10_000, 100_000];
  const times = new Map<string, number[]>();
  const record = (name: string, size: number, seconds: number): void => {
    times.set(name, [...(times.get(name) ?? []), seconds]);
    bench.report(`${name}, ${size} nodes`, seconds, 's');
  };

  for (const size of sizes) {
    const shape = wide(size);
    const file = await writeWorkflow(bench, shape);
    const cwd = withOutFolder(bench);
    const { seconds, peakMb } = await bench.weigh(['run', file, '--id', 'bench', '-j', '2'], { cwd });
    checkRan(shape, cwd);
    record('run (one run)', size, seconds);
    const atMost = MEMORY_GOALS_MB[size];
    bench.report(`run, ${size} nodes: largest process`, peakMb, 'MB', atMost ? { atMost } : undefined);
    if (size === sizes[0]) await listMany(bench, cwd);

    for (const [name, words] of Object.entries(commandsOf(file, writeWfFormat(bench, shape)))) {
      record(name, size, await bench.median(async () => (await bench.headwater(words, { cwd })).seconds));
    }
  }
  for (const [name, seconds] of times) {
    const [smaller = 0, larger = 0] = seconds.slice(-2);
    bench.report(`${name}: ${sizes.at(-1)} nodes against ${sizes.at(-2)}`, larger / smaller, 'x', { atMost: 12 });
  }
}

/** The resume is last, since it starts another attempt. */
function commandsOf(file: string, wfformat: string): Record<string, string[]> {
  return {
    'import wfformat': ['import', 'wfformat', wfformat],
    validate: ['validate', file],
    'run --dry-run': ['run', file, '--dry-run'],
    status: ['status', 'bench'],
    why: ['why', 'bench', 't50'],
    logs: ['logs', 'bench', 't50'],
    trace: ['trace', 'bench'],
    report: ['report', 'bench'],
    'export --format events': ['export', 'bench', '--format', 'events'],
    'export --format ecflow': ['export', 'bench', '--format', 'ecflow'],
    'resume with nothing to do': ['resume', 'bench'],
  };
}

async function listMany(bench: Bench, from: string): Promise<void> {
  const count = bench.quick ? 100 : 1000;
  const cwd = bench.folder();
  for (let index = 0; index < count; index++) {
    cpSync(join(from, '.headwater/runs/bench/log'), join(cwd, `.headwater/runs/copy-${index}/log`), {
      recursive: true,
    });
  }
  bench.report(
    `ls, ${count} runs`,
    await bench.median(async () => (await bench.headwater(['ls'], { cwd })).seconds),
    's',
  );
}
