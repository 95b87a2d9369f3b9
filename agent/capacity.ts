import { readFileSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { dirname } from 'node:path';
import type { SiteConfig } from './site/config.ts';

export interface Capacity {
  cores: number;
  memoryMb: number;
}

/** What local work may use: `cores` if given, else the site's figures, else all that this process is allowed. */
export function localCapacity(config: Pick<SiteConfig, 'cores' | 'memoryMb'>, cores?: number): Capacity {
  return {
    cores: cores ?? config.cores ?? Math.max(1, Math.min(availableParallelism(), Math.floor(cpuQuota()))),
    memoryMb: config.memoryMb ?? Math.floor(Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2 ** 20),
  };
}

/** Why it could never start here, and what to do about it. */
export function whyTooBig(
  { cpus, memoryMb = 0 }: { cpus: number; memoryMb?: number },
  capacity: Capacity,
): { cause: string; remedy: string } | undefined {
  if (cpus > capacity.cores) {
    return {
      cause: `it asks for ${cpus} cpus, but local work has only ${capacity.cores}`,
      remedy: `Lower its cpus, allow more with -j ${cpus}, or run it on a cluster.`,
    };
  }
  if (memoryMb <= capacity.memoryMb) return undefined;
  return {
    cause: `it asks for ${memoryMb} MB of memory, but local work has only ${capacity.memoryMb} MB`,
    remedy: 'Lower its memory, allow more in the site file, or run it on a cluster.',
  };
}

/** Node 20 counts the cores that a process may run on, but not the share of them that its cgroups grant. */
function cpuQuota(): number {
  const quotas = [
    quotaOf(`${read('/sys/fs/cgroup/cpu/cpu.cfs_quota_us')} ${read('/sys/fs/cgroup/cpu/cpu.cfs_period_us')}`),
  ];
  const own = /^0::(\/.*)/m.exec(read('/proc/self/cgroup'))?.[1] ?? '/';
  for (let group = own; ; group = dirname(group)) {
    quotas.push(quotaOf(read(`/sys/fs/cgroup${group}/cpu.max`)));
    if (group === '/') return Math.min(...quotas);
  }
}

function quotaOf(text: string): number {
  const [, quota, period] = /^(\d+)\s+(\d+)/.exec(text) ?? [];
  return quota ? Number(quota) / Number(period) : Infinity;
}

function read(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
