import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { Ticket } from '../../agent/executors/executor.ts';
import { defaultSiteConfig } from '../../agent/site/config.ts';
import { withdrawLaunch } from '../../agent/spool/claims.ts';
import { readManifest, wrapperCommand, writeManifest } from '../../agent/spool/manifest.ts';
import { recordOf } from '../../agent/spool/record.ts';
import { RunSpool } from '../../agent/spool/run-spool.ts';
import { parseStatus } from '../../agent/spool/status-lines.ts';
import { systemFiles } from '../../agent/system-files.ts';
import { isAlive } from '../support/processes.ts';
import { awaiting, RUN, TestSite, until } from './site.ts';

const COUNTED = 'echo "$HEADWATER_NODE" >> ran';

/** A manifest of these scripts, and the means to start its jobs as a scheduler would. */
async function submit(scripts: string[], pack: number) {
  const site = new TestSite();
  await site.agent.quiet();
  const launches = scripts.map((script) => site.define(script));
  const setting = {
    run: RUN,
    info: { workflow: {} } as never,
    workdir: site.root,
    spool: new RunSpool(systemFiles, site.spool, RUN),
    texts: new Map(scripts.map((script) => [site.text(script), script])),
    config: defaultSiteConfig,
  };
  const manifest = site.path('manifest');
  writeManifest(
    systemFiles,
    manifest,
    launches.map((launch) => ({ record: () => recordOf(launch, setting) }) as Ticket),
  );
  const startJob = (index: number) => {
    const env = { PATH: process.env.PATH, JOB_ID: '77', SGE_TASK_ID: String(index) };
    const job = spawn('bash', wrapperCommand(site.folder, 'sge', manifest, pack), {
      env,
      detached: true,
      stdio: 'ignore',
    });
    return { pid: job.pid as number, exited: once(job, 'exit') };
  };
  const entries = (id: number) => parseStatus(readFileSync(site.status(id))).entries;
  return { site, manifest, startJob, entries };
}

test('a job runs its share in turn, skips what is claimed, and exits 0 whatever its tries do', async () => {
  const { site, manifest, startJob, entries } = await submit(
    [COUNTED, COUNTED, COUNTED, 'exit 100', COUNTED, COUNTED, COUNTED],
    3,
  );
  withdrawLaunch(systemFiles, site.folder, 5);
  expect(await startJob(2).exited).toEqual([0, null]);
  expect([site.read('ran'), readManifest(systemFiles, manifest)]).toEqual(['node6\n', [1, 2, 3, 4, 5, 6, 7]]);
  expect([entries(4)[0], entries(4).at(-1)]).toMatchObject([
    { claim: { executor: 'sge', job: '77.2' } },
    { code: 100 },
  ]);
});

test('a job submitted several times runs each try once', async () => {
  const { site, startJob } = await submit(Array(8).fill(COUNTED), 8);
  await Promise.all([1, 1, 1].map((index) => startJob(index).exited));
  expect(site.read('ran').trim().split('\n').sort()).toEqual([1, 2, 3, 4, 5, 6, 7, 8].map((id) => `node${id}`));
});

test('a job whose run has been removed does nothing', async () => {
  const { site, startJob } = await submit([COUNTED], 1);
  rmSync(`${site.folder}/tries`, { recursive: true });
  await startJob(1).exited;
  expect([site.has('ran'), existsSync(`${site.folder}/tries`)]).toEqual([false, false]);
});

test('a job that is told to stop passes it on, and starts no more', async () => {
  const { site, startJob, entries } = await submit([`touch up; ${awaiting('never')}`, COUNTED], 2);
  const job = startJob(1);
  await until(() => site.has('up'));
  process.kill(-job.pid, 'SIGUSR2');
  await job.exited;
  expect(entries(1)).toEqual(
    expect.arrayContaining([{ kind: 'interrupted', signal: 'USR2' }, expect.objectContaining({ code: 143 })]),
  );
  expect(existsSync(site.status(2))).toBe(false);
});

test('a command is stopped, continued and killed with its job, though it has a group of its own', async () => {
  const { site, startJob } = await submit(['echo $$ > pid.new; mv pid.new pid; exec sleep 300'], 1);
  const job = startJob(1);
  await until(() => site.has('pid'));
  const pid = Number(site.read('pid'));
  const isStopped = () => /\) T /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  process.kill(-job.pid, 'SIGUSR1');
  process.kill(-job.pid, 'SIGSTOP');
  await until(isStopped);
  process.kill(-job.pid, 'SIGCONT');
  await until(() => !isStopped());
  process.kill(-job.pid, 'SIGKILL');
  await until(() => !isAlive(pid));
});
