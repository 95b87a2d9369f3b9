import { createWriteStream, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type Bench, medianOf } from './harness.ts';

/** Planning large scatters, the delay of a signal, and importing ecFlow's log. */
export async function features(bench: Bench): Promise<void> {
  await planning(bench);
  await signalDelay(bench);
  await ecflowImport(bench);
}

async function planning(bench: Bench): Promise<void> {
  const cwd = bench.folder();
  const [width, rows] = bench.quick ? [300, 10_000] : [3000, 100_000];
  const sheet = Array.from({ length: rows }, (_, row) => `S${row},reads/S${row}.fastq.gz\n`);
  writeFileSync(join(cwd, 'sheet.csv'), `sample,reads\n${sheet.join('')}`);
  const workflows = {
    [`${width} nodes that all feed ${width} others`]: {
      tables: { lefts: { range: [1, width] }, rights: { range: [1, width] } },
      tasks: {
        left: { each: 'lefts', outputs: { OUT: 'left/{{ key }}' }, run: 'true' },
        right: { each: 'rights', lists: { ALL: '{{ tasks.left.outputs.OUT }}' }, run: 'true' },
      },
    },
    [`a scatter over ${rows} rows, and its gather`]: {
      tables: { samples: { from: 'sheet.csv', key: 'sample' } },
      tasks: {
        align: {
          each: 'samples',
          inputs: { READS: '{{ row.reads }}' },
          outputs: { BAM: 'bam/{{ key }}' },
          run: 'true',
        },
        gather: { lists: { ALL: '{{ tasks.align.outputs.BAM }}' }, run: 'true' },
      },
    },
  };
  for (const [name, workflow] of Object.entries(workflows)) {
    writeFileSync(join(cwd, 'plan.json'), JSON.stringify(workflow));
    await reportCost(bench, `dry run of ${name}`, ['run', 'plan.json', '--dry-run'], cwd, {
      seconds: 2,
      megabytes: 500,
    });
  }
}

/** From just before `hw meter` to the dependant's first command, by the shells' own clocks. */
async function signalDelay(bench: Bench): Promise<void> {
  const cwd = bench.folder();
  const hours = bench.quick ? 5 : 40;
  const tasks = {
    model: {
      run: `for hour in $(seq ${hours}); do sleep 0.237; date +%s%N > "sent.$hour"; hw meter hour "$hour"; done; sleep 1`,
    },
    post: {
      each: { range: [1, hours] },
      needs: ['model:hour >= {{ key }}'],
      env: { HOUR: '{{ key }}' },
      run: 'date +%s%N > "began.$HOUR"',
    },
  };
  writeFileSync(join(cwd, 'signals.json'), JSON.stringify({ tasks }));
  await bench.headwater(['run', 'signals.json', '-j', '2'], { cwd });
  const msOf = (file: string) => Number(readFileSync(join(cwd, file), 'utf8')) / 1e6;
  const delays = Array.from({ length: hours }, (_, index) => msOf(`began.${index + 1}`) - msOf(`sent.${index + 1}`));
  bench.report(`a signal starts its dependant (median of ${hours})`, medianOf(delays), 'ms', { atMost: 100 });
}

async function ecflowImport(bench: Bench): Promise<void> {
  const cwd = bench.folder();
  const lines = bench.quick ? 10_000 : 1_000_000;
  await pipeline(ecflowLog(lines), createWriteStream(join(cwd, 'ecflow.log')));
  await reportCost(bench, `import of an ecFlow log of ${lines} lines`, ['import', 'ecflow-log', 'ecflow.log'], cwd, {
    seconds: 5,
    megabytes: 200,
  });
}

function* ecflowLog(lines: number): Iterable<string> {
  for (let task = 0; task < lines / 8; task++) {
    const time = `[${new Date(task * 500).toISOString().slice(11, 19)} 14.5.2020]`;
    const path = `/suite/member_${task % 51}/task_${task % 2003}`;
    const child = ['init', 'event ready 1', `meter step ${task % 240}`, "label note 'half way'", 'complete'];
    yield `LOG:${time}  submitted: ${path} job_size:1024\n${child.map((said) => `MSG:${time} chd:${said} ${path}\n`).join('')}`;
    yield `LOG:${time}  complete: ${path}\nMSG:${time} --sync :operator\n`;
  }
}

async function reportCost(
  bench: Bench,
  name: string,
  words: string[],
  cwd: string,
  most: { seconds: number; megabytes: number },
) {
  const runs = [];
  for (let round = 0; round < bench.repeats; round++) {
    const { seconds, peakMb } = await bench.weigh(words, { cwd });
    runs.push({ seconds, peakMb });
  }
  bench.report(name, medianOf(runs.map(({ seconds }) => seconds)), 's', { atMost: most.seconds });
  bench.report(`${name}: memory`, medianOf(runs.map(({ peakMb }) => peakMb)), 'MB', { atMost: most.megabytes });
}
