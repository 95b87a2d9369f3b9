import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { type CommandResult, commandRunner } from '../../agent/executors/cluster/command.ts';
import { formatRanges, parseRanges } from '../../agent/executors/cluster/ranges.ts';
import type { JobRequest, Listed } from '../../agent/executors/cluster/scheduler.ts';
import { gridEngine } from '../../agent/executors/cluster/sge.ts';
import * as sgeOutput from '../../agent/executors/cluster/sge-output.ts';
import { slurm } from '../../agent/executors/cluster/slurm.ts';
import * as slurmOutput from '../../agent/executors/cluster/slurm-output.ts';
import { defaultSiteConfig, type SiteConfig } from '../../agent/site/config.ts';

const seeded = { seed: 6, numRuns: 300 };

async function submit(open: typeof slurm, result: Partial<CommandResult>, site = {}, asked: Partial<JobRequest> = {}) {
  let line = '';
  const run = async (_: string, args: string[]) => {
    line = args.join(' ');
    return { stdout: '', text: '', ...result };
  };
  const request = { name: 'a.hw-1', size: 9, folder: '/jobs', command: ['job.sh'], cpus: 1, ...asked };
  return { outcome: await open({ ...defaultSiteConfig, ...site }, run, 'me').submit(request), line };
}

describe('submitting', () => {
  test.each([
    [gridEngine, 'Maintenance on 12 March, 08:00\n42\n'],
    [gridEngine, '42.1-9:1\n'],
    [gridEngine, 'Your job 42 ("a 7") has been submitted\n'],
    [gridEngine, 'Your job-array 42.1-9:1 ("a") has been submitted\r\nYou have 3 jobs\n'],
    [slurm, 'Quota at 95 %\n42;cluster\n'],
    [slurm, 'Submitted batch job 42 on cluster west\n'],
  ])('%o finds the id in %j', async (open, stdout) => {
    expect((await submit(open, { exitCode: 0, stdout })).outcome).toEqual({ kind: 'accepted', id: '42' });
  });

  test.each<[typeof slurm, Partial<CommandResult>, string]>([
    [gridEngine, { exitCode: 0, stdout: 'Thank you\n' }, 'unknown'],
    [gridEngine, { exitCode: 0, stdout: '2027\n42\n' }, 'unknown'],
    [gridEngine, { exitCode: 1, stdout: '42\n' }, 'unknown'],
    [gridEngine, { text: 'qsub gave no answer in 60 s' }, 'unknown'],
    [gridEngine, { exitCode: 1, text: 'error: commlib error: got select error (Connection refused)' }, 'unknown'],
    [gridEngine, { exitCode: 25, text: 'job rejected: only 2 jobs are allowed per user' }, 'full'],
    [gridEngine, { exitCode: 1, text: 'you tried to submit a job with more than 75000 tasks' }, 'too-large'],
    [gridEngine, { exitCode: 1, text: 'unknown resource "foo"' }, 'refused'],
    [slurm, { exitCode: 1, text: 'Socket timed out on send/recv operation' }, 'unknown'],
    [slurm, { exitCode: 1, text: 'QOSMaxSubmitJobPerUserLimit Job violates accounting/QOS policy' }, 'full'],
    [slurm, { exitCode: 1, text: 'Invalid job array specification' }, 'too-large'],
    [slurm, { exitCode: 1, text: 'Memory specification can not be satisfied' }, 'refused'],
  ])('%o takes %j as %s', async (open, result, kind) => {
    expect((await submit(open, result)).outcome.kind).toBe(kind);
  });

  test.each<[typeof slurm, Partial<SiteConfig>, string]>([
    [gridEngine, {}, '-pe smp 8 -l h_vmem=4G -l h_rt=90 '],
    [gridEngine, { memoryPerSlot: false }, '-l h_vmem=32G '],
    [gridEngine, { memoryResource: 'mem_free', parallelEnvironment: 'openmp' }, '-pe openmp 8 -l mem_free=4G '],
    [gridEngine, { queue: 'long.q', project: 'lab' }, '-q long.q -P lab '],
    [gridEngine, { options: ['-S', '/bin/csh'] }, '-S /bin/bash -C  -wd /jobs'],
    [
      slurm,
      { queue: 'long', project: 'lab' },
      '--cpus-per-task=8 --partition=long --account=lab --mem=32768M --time=2 ',
    ],
  ])('%o under %j asks for %s', async (open, site, words) => {
    expect((await submit(open, {}, site, { cpus: 8, memoryMb: 32_768, timeSeconds: 90 })).line).toContain(words);
  });

  test('one cpu needs no parallel environment', async () => {
    expect((await submit(gridEngine, {})).line).not.toContain('-pe');
  });
});

const row = (id: number, state: string, tasks = '') =>
  `<job_list state="x"><JB_job_number>${id}</JB_job_number><JB_name>007</JB_name><state>${state}</state>${tasks && `<tasks>${tasks}</tasks>`}</job_list>\n`;
const listing = (running: string, pending: string) =>
  `<?xml version='1.0'?>\n<job_info  xmlns:xsd="http://example.org/*/qstat.xsd">\n<queue_info>${running}</queue_info>\n<job_info>${pending}</job_info>\n</job_info>`;
const qstat = listing(row(1, 'dr', '2') + row(5, 'r'), row(1, 'hqw', '3,4,8-12:2') + row(2, 'Eqw', '1'));

const qacct = (name: string, fields: string) => `${'='.repeat(62)}\nqname all.q\njobname   ${name}   \n${fields}\n`;
const sacct =
  '7_1|CANCELLED by 1000|1-00:00:01|01:02.500||a\n7_1.batch|CANCELLED|1-00:00:01|01:02.500|2048K|batch\n7_2|FAILED|00:00:03|00:00.010||a\n7_2.batch|OUT_OF_MEMORY|00:00:03|00:00.010|1.50G|batch\n7_[3-9]|PENDING|00:00:00|00:00:00||a\n';

describe("Grid Engine's output", () => {
  test('a listing gives the state of each element of each array', () => {
    expect(sgeOutput.parseListing(`Notice: 3 nodes are down\n${qstat}\n`)).toEqual([
      { id: '1', name: '007', indexes: [2], state: 'running', detail: 'dr' },
      { id: '1', name: '007', indexes: [3, 4, 8, 10, 12], state: 'waiting', detail: 'hqw' },
      { id: '2', name: '007', indexes: [1], state: 'stuck', detail: 'Eqw' },
    ]);
  });

  test('a listing by queue, as sge_qstat may ask for, and an empty one are read too', () => {
    const byQueue = listing(`<Queue-List><name>q</name>${row(1, 'r', '2')}</Queue-List><Queue-List/>`, '');
    expect(sgeOutput.parseListing(byQueue)).toMatchObject([{ id: '1', indexes: [2] }]);
    expect(sgeOutput.parseListing(listing('\n', '\n'))).toEqual([]);
  });

  test('a listing that is cut anywhere is no listing', () => {
    for (let length = 0; length < qstat.length; length++) {
      expect(() => sgeOutput.parseListing(qstat.slice(0, length))).toThrow();
    }
  });

  test("an element's own error, and the reasons for a wait, are picked out", () => {
    const output = `job_number: 2\nerror reason    1:   01/02/2027 14:20:47 [0:9]: error: no disk\nerror reason    2:   01/02/2027 14:20:47 [0:9]: error: can't chdir to /a: gone\nscheduling info:   queue "q" is full\n                   cannot run in PE "smp"\n`;
    const job = { indexes: [2], state: 'stuck' } as Listed;
    expect(sgeOutput.parseReason(output, job)).toBe("can't chdir to /a: gone");
    expect(sgeOutput.parseReason(output, { ...job, state: 'waiting' })).toBe(
      'queue "q" is full; cannot run in PE "smp"',
    );
  });

  test.each([
    [
      'Son of Grid Engine',
      'failed 37  : qmaster enforced\nexit_status 137 (Killed)\nru_wallclock 4s\ncpu 0.062s\nmaxvmem 4.539MB',
      'limit',
      [4000, 62, 5],
    ],
    [
      'Sun',
      'failed 100 : assumedly after job\nexit_status 137\nru_wallclock 60\ncpu 0.000\nmaxvmem 2.902M',
      'killed',
      [60_000, 0, 3],
    ],
    [
      'Univa',
      'failed 46 : execd enforced h_vmem limit\ndeleted_by NONE\nru_wallclock 3.25\ncpu 3.1\nmaxvmem 1.5G',
      'memory',
      [3250, 3100, 1536],
    ],
    [
      'Univa, deleted',
      'failed 100\ndeleted_by ops@head\nru_wallclock 1\ncpu 1\nmaxvmem 0.000',
      'deleted',
      [1000, 1000, undefined],
    ],
    [
      'Open Cluster Scheduler',
      'failed 0\nexit_status 0\nru_wallclock 1\ncpu 0.726\nmaxvmem 20971520',
      'exited',
      [1000, 726, 20],
    ],
  ])('a record of %s is read', (_, fields, end, [wallMs, cpuMs, peakMemoryMb]) => {
    const output = qacct('a', 'taskid 3\nfailed 25') + qacct('a', `taskid 3\n${fields}`) + qacct('older', 'taskid 3');
    expect([...sgeOutput.parseAccounting(output, 'a')]).toMatchObject([
      [3, { end, usage: { wallMs, cpuMs, peakMemoryMb } }],
    ]);
  });
});

describe("Slurm's output", () => {
  test('a listing tells live jobs from ended ones', () => {
    const states = ['PENDING|Priority', 'COMPLETING|None', 'TIMEOUT|TimeLimit', 'PENDING|launch failed requeued held'];
    const output = `${states.map((state, index) => `7|${index}|${state}|a|b\n`).join('')}8|N/A|RUNNING|None|other\n`;
    expect(slurmOutput.parseListing(output)).toMatchObject([
      { id: '7', name: 'a|b', state: 'waiting', detail: 'Priority' },
      { state: 'running' },
      { state: 'ended', account: { end: 'time' } },
      { state: 'stuck', indexes: [3] },
    ]);
    expect(() => slurmOutput.parseListing(output.slice(0, 30))).toThrow('no whole listing');
  });

  test("accounting joins a job's steps to it", () => {
    expect([...slurmOutput.parseAccounting(sacct, 'a')]).toEqual([
      [1, { end: 'deleted', text: 'CANCELLED by 1000', usage: { wallMs: 86_401_000, cpuMs: 62_500, peakMemoryMb: 2 } }],
      [2, { end: 'memory', text: 'OUT_OF_MEMORY', usage: { wallMs: 3000, cpuMs: 10, peakMemoryMb: 1536 } }],
    ]);
  });
});

describe('fuzzing', () => {
  const damaged = (text: string) =>
    fc
      .tuple(fc.nat(text.length), fc.nat(20), fc.string({ unit: 'binary', maxLength: 8 }))
      .map(([at, cut, noise]) => text.slice(0, at) + noise + text.slice(at + cut));

  test('indexes survive being written as ranges', () => {
    const property = fc.property(fc.uniqueArray(fc.integer({ min: 1, max: 40 }), { minLength: 1 }), (indexes) => {
      expect(parseRanges(formatRanges(indexes).join(','))).toEqual(indexes.toSorted((a, b) => a - b));
    });
    fc.assert(property, seeded);
  });

  test.each([
    [sgeOutput.parseListing, qstat],
    [slurmOutput.parseListing, '7|1|RUNNING|None|a\n7|2|FAILED|None|a\n'],
  ])('a damaged listing is refused, or gives well-formed jobs', (parse, text) => {
    const property = fc.asyncProperty(damaged(text), async (output) => {
      const jobs = await (async () => parse(output))().catch(() => []);
      for (const { id, name, indexes } of jobs) {
        expect([typeof id, typeof name, indexes.every(Number.isInteger)]).toEqual(['string', 'string', true]);
      }
    });
    return fc.assert(property, seeded);
  });

  test.each([
    [sgeOutput.parseAccounting, qacct('a', 'taskid 1\nfailed 37\nexit_status 137\nru_wallclock 4s\nmaxvmem 4.5MB')],
    [slurmOutput.parseAccounting, sacct],
  ])('damaged accounting gives no figure that is not a number', (parse, text) => {
    const property = fc.property(damaged(text), (output) => {
      const figures = [...parse(output, 'a').values()].flatMap(({ usage }) => Object.values(usage ?? {}));
      expect(figures.filter((figure) => figure !== undefined && !(figure >= 0))).toEqual([]);
    });
    fc.assert(property, seeded);
  });
});

describe("a scheduler's command", () => {
  test('ends at its deadline, though a child of it holds the pipes', async () => {
    const result = await commandRunner(process.env, 100)('bash', ['-c', 'sleep 600; true']);
    expect(result).toEqual({ stdout: '', text: 'bash gave no answer in 0.1 s' });
  });

  test("does not see the user's filters for listings", async () => {
    const run = commandRunner({ PATH: process.env.PATH, SQUEUE_STATES: 'R', SLURM_CONF: 'c' }, 30_000);
    expect((await run('bash', ['-c', 'echo "$SQUEUE_STATES|$SLURM_CONF"'])).stdout).toBe('|c\n');
  });

  test('says so if it is missing', async () => {
    expect((await commandRunner({ PATH: '/none' }, 30_000)('qstat', [])).text).toBe('qstat is not on the PATH');
  });
});
