import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type RealScheduler, realSchedulers } from '../test/cluster/schedulers.ts';
import { crowd } from './cluster/crowd.ts';
import type { Bench } from './harness.ts';

const COMMANDS = { sge: { submit: 'qsub', list: 'qstat' }, slurm: { submit: 'sbatch', list: 'squeue' } };

/** What arrays and packs cost on the test clusters, and what watching many jobs costs the agent. */
export async function cluster(bench: Bench): Promise<void> {
  for (const scheduler of realSchedulers) {
    if (scheduler.isUp()) await arraysAndPacks(bench, scheduler);
    else bench.note(`${scheduler.title} is not up. As root: ${scheduler.script} up`);
  }
  await crowd(bench);
}

/** The plain array takes minutes, so it runs once. */
async function arraysAndPacks(bench: Bench, scheduler: RealScheduler): Promise<void> {
  const nodes = bench.quick ? 100 : 1000;
  const name = `${scheduler.title}, ${nodes} nodes`;
  const plain = await runTrivial(bench, scheduler, nodes, 1);
  const packedSeconds = await bench.median(async () => (await runTrivial(bench, scheduler, nodes, 64)).seconds);

  bench.report(`${name}: submit calls`, plain.submits, '', { atMost: 5 });
  bench.report(`${name}: listings a second (the shortest round)`, plain.listings / plain.seconds, '', { atMost: 1 });
  bench.report(`${name}: as one array`, plain.seconds, 's');
  bench.report(`${name}: with pack: 64`, packedSeconds, 's');
  bench.report(`${name}: packed, sooner by`, plain.seconds / packedSeconds, 'times', { atLeast: 10 });
}

async function runTrivial(bench: Bench, { executor, env }: RealScheduler, nodes: number, pack: number) {
  const [cwd, spies] = [bench.folder(), bench.folder()];
  const { submit, list } = COMMANDS[executor];
  for (const command of [submit, list]) {
    const spy = `#!/bin/sh\necho "$*" >>"$0.calls"\nPATH=\${PATH#*:} exec ${command} "$@"\n`;
    writeFileSync(join(spies, command), spy, { mode: 0o755 });
  }
  const tasks = { trivial: { each: { range: [1, nodes] }, pack, run: 'true' } };
  writeFileSync(join(cwd, 'flow.json'), JSON.stringify({ tasks }));
  const options = { cwd, env: { ...env, PATH: `${spies}:${process.env.PATH}` } };
  const { seconds } = await bench.headwater(['run', 'flow.json', '--executor', executor], options);

  const callsOf = (command: string) => {
    const file = join(spies, `${command}.calls`);
    // `qstat -j` asks why one job waits, and is no listing.
    return existsSync(file) ? (readFileSync(file, 'utf8').match(/^(?!-j ).+/gm)?.length ?? 0) : 0;
  };
  return { seconds, submits: callsOf(submit), listings: callsOf(list) };
}
