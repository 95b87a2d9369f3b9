import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { execa } from 'execa';
import { statusPath } from '../../agent/spool/layout.ts';
import { readManifest } from '../../agent/spool/manifest.ts';
import { MARK } from '../../agent/spool/status-lines.ts';
import { systemFiles } from '../../agent/system-files.ts';
import { headwaterBin } from '../../test/support/bin.ts';
import type { Bench } from '../harness.ts';

/** It records each job's name, spool folder and manifest, and answers with the number of that line. */
const QSUB = `#!/bin/bash
while [[ $1 != -N ]]; do shift; done
printf '%s\\t%s\\t%s\\n' "$2" "\${@: -3:2}" >>jobs
wc -l <jobs
`;

/** Linux counts a process's time in hundredths of a second. */
const TICKS_A_SECOND = 100;

/** An embedded run, whose process holds the core as well as the agent, under a pretended Grid Engine. */
export async function crowd(bench: Bench): Promise<void> {
  const [jobs, settleSeconds, watchSeconds] = bench.quick ? [1000, 2, 5] : [10_000, 120, 60];
  const cwd = bench.folder();
  const write = (name: string, text: string) => systemFiles.write(join(cwd, name), text, 0o755);
  write('qsub', QSUB);
  write('qstat', '#!/bin/sh\nexec cat listing\n');
  write('qdel', '#!/bin/sh\n');
  write('jobs', '');
  write('site.yaml', `executor: sge\nmax_jobs: ${jobs}\n`);
  write('flow.json', JSON.stringify({ tasks: { long: { each: { range: [1, jobs] }, run: 'sleep 1d' } } }));

  const words = [headwaterBin, 'run', 'flow.json', '--config', 'site.yaml'];
  const env = { PATH: `${cwd}:${process.env.PATH}` };
  const run = execa(process.execPath, words, { cwd, env, stdio: 'ignore', reject: false });
  const read = (file: string) => readFileSync(`/proc/${run.pid}/${file}`, 'utf8');
  try {
    while (launchesOf(cwd).length < jobs) {
      if (run.exitCode !== null) throw new Error(`The run in ${cwd} ended before it had submitted its jobs.`);
      await setTimeout(200);
    }
    write('listing', `<job_info><queue_info>\n${launchesOf(cwd).map(start).join('')}</queue_info></job_info>\n`);
    // By then the rounds have slowed to their longest.
    await setTimeout(settleSeconds * 1000);
    const before = cpuSecondsOf(read('stat'));
    await setTimeout(watchSeconds * 1000);

    const share = ((cpuSecondsOf(read('stat')) - before) / watchSeconds) * 100;
    const peakMb = Number(/VmHWM:\s*(\d+)/.exec(read('status'))?.[1]) / 1024;
    bench.report(`${jobs} running jobs: share of a core`, share, '%', { atMost: 5 });
    bench.report(`${jobs} running jobs: peak memory`, peakMb, 'MB', { atMost: 200 });
  } finally {
    run.kill('SIGKILL');
    await run;
  }
}

function launchesOf(cwd: string) {
  const submits = readFileSync(join(cwd, 'jobs'), 'utf8').split('\n').slice(0, -1);
  return submits.flatMap((line, submit) => {
    const [name, folder = '', manifest = ''] = line.split('\t');
    const launches = readManifest(systemFiles, manifest);
    return launches.map((launch, at) => ({ name, id: submit + 1, index: at + 1, status: statusPath(folder, launch) }));
  });
}

/** Claims a launch as its wrapper would, and returns its part of the listing. */
function start({ name, id, index, status }: ReturnType<typeof launchesOf>[number]): string {
  mkdirSync(dirname(status), { recursive: true });
  const claim = [`${MARK}claim`, Date.now() / 1000, 100, `${id}.${index}`, 'sge', 'node1', 'boot', 99, 1];
  writeFileSync(status, `${claim.join('\t')}\n`);
  return `<job_list state="running">
    <JB_job_number>${id}</JB_job_number> <JAT_prio>0.50000</JAT_prio> <JB_name>${name}</JB_name>
    <JB_owner>user</JB_owner> <state>r</state> <JAT_start_time>2027-01-02T12:00:00</JAT_start_time>
    <queue_name>all.q@node1</queue_name> <slots>1</slots> <tasks>${index}</tasks>
  </job_list>\n`;
}

function cpuSecondsOf(stat: string): number {
  const [user, system] = stat.slice(stat.lastIndexOf(')')).split(' ').slice(12);
  return (Number(user) + Number(system)) / TICKS_A_SECOND;
}
