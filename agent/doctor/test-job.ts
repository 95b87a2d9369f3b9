import { setTimeout } from 'node:timers/promises';
import { ABSENCES_TO_BELIEVE } from '../executors/cluster/doubts.ts';
import { isLive } from '../executors/cluster/listing.ts';
import type { Listed, Scheduler } from '../executors/cluster/scheduler.ts';
import type { SiteConfig } from '../site/config.ts';
import { systemFiles } from '../system-files.ts';
import { type Check, failed, passed } from './check.ts';
import probe from './probe.sh?raw';

const NAME = 'test job';

export interface TestJob {
  scratch: string;
  cpus: number;
  waitMs: number;
}

/** Submits one small job just as a task's would be, and reads what it wrote from the compute node. */
export async function checkTestJob(scheduler: Scheduler, site: SiteConfig, job: TestJob): Promise<Check> {
  const { scratch, cpus, waitMs } = job;
  systemFiles.write(`${scratch}/probe.sh`, probe);
  systemFiles.write(`${scratch}/setup`, site.setup ?? '');
  const name = `doctor.hw-${process.pid}`;
  const request = { name, size: 1, folder: scratch, cpus, memoryMb: 1024, timeSeconds: 300 };
  const outcome = await scheduler.submit({ ...request, command: [`${scratch}/probe.sh`, scratch] });
  if (outcome.kind !== 'accepted') {
    return failed(NAME, `it was not accepted: ${outcome.text}`, 'Check queue, project and options in the site file.');
  }

  const startMs = performance.now();
  const isLate = () => performance.now() - startMs > waitMs;
  let listed: Listed | undefined;
  for (let absences = 0; absences < ABSENCES_TO_BELIEVE && listed?.state !== 'stuck' && !isLate(); ) {
    await setTimeout(Math.max(site.pollMinMs, (performance.now() - startMs) / 4));
    const found = systemFiles.read(`${scratch}/found`)?.toString();
    if (found?.endsWith('end .\n')) return judgeNode(found, scheduler.elementId(outcome.id, 1));
    const jobs = await scheduler.list().catch(() => undefined);
    if (!jobs) continue;
    listed = jobs.find(({ id }) => id === outcome.id);
    absences = isLive(listed) ? 0 : absences + 1;
  }

  const remedy = 'Use a folder that the compute nodes mount at the same path, and check the options in the site file.';
  if (!isLive(listed)) {
    const log = systemFiles.read(`${scratch}/${name}.log`)?.toString().trim();
    return failed(NAME, `job ${outcome.id} ended, and nothing that it wrote has shown${log ? `: ${log}` : ''}`, remedy);
  }
  const reason = (await scheduler.reason(listed).catch(() => undefined)) ?? 'the scheduler gives no reason';
  await scheduler.delete(outcome.id, [1]);
  if (listed.state === 'stuck')
    return failed(NAME, `job ${outcome.id} was stuck in ${listed.detail}: ${reason}`, remedy);
  const detail = `job ${outcome.id} had not finished after ${waitMs / 1000} s, and was deleted: ${reason}`;
  return failed(NAME, detail, 'If the cluster is only busy, try again with a longer --wait.');
}

function judgeNode(found: string, job: string): Check {
  const told = (key: string) =>
    [...found.matchAll(new RegExp(`^${key} (.*)$`, 'gm'))].map((line) => line[1]).join(', ');
  const [major = 0, minor = 0] = told('bash').split('.').map(Number);
  const ran = `job ${job} ran on ${told('host')}`;
  if (major * 100 + minor < 402)
    return failed(NAME, `${ran}, with bash ${told('bash')}`, 'Jobs need bash 4.2 or later.');
  if (told('missing'))
    return failed(NAME, `${ran}, which lacks ${told('missing')}`, 'Install coreutils and sed there.');
  if (told('setup'))
    return failed(NAME, `${ran}, where setup failed with ${told('setup')}`, 'Mend setup in the site file.');
  return passed(NAME, `${ran}, which shares the folder`);
}
