import type { ExecutorName } from '../../shared/protocol/orders.ts';

/** What a site file says, with defaults filled in. */
export interface SiteConfig {
  executor: ExecutorName;
  /** For work on the agent's own host. None means all that the host has. */
  cores?: number;
  memoryMb?: number;
  /** Grid Engine's queue or Slurm's partition, for tasks that name none. */
  queue?: string;
  /** Grid Engine's project or Slurm's account. */
  project?: string;
  /** Grid Engine only, like the two that follow. It is asked for only by tasks of more than one cpu. */
  parallelEnvironment: string;
  memoryResource: string;
  memoryPerSlot: boolean;
  /** More arguments for every submit. */
  options: string[];
  /** Jobs queued or running at once, over all runs. Each element of an array counts. */
  maxJobs: number;
  arraySize: number;
  /** The scheduler is listed this soon after a change, and ever less often, down to once in `pollMaxMs`. */
  pollMinMs: number;
  pollMaxMs: number;
  /** How long a file written on one host may take to show on another. */
  graceMs: number;
  /** The deadline of each of the scheduler's commands. */
  commandTimeoutMs: number;
  /** How long a try that is being stopped has between TERM and KILL. */
  killGraceMs: number;
  /** What comes before the image and the command, for a task with a `container`. */
  containerCommand: string[];
  /** Bash text that each try runs before its `modules` are loaded. */
  setup?: string;
  /** Bash text that is given an embedded run's notifications. */
  notifyCommand?: string;
  allow?: AllowList;
}

/** A list that is absent allows everything, and one that is empty allows nothing. */
export interface AllowList {
  /** Whole digests. */
  workflows?: string[];
  /** Absolute paths. */
  folders?: string[];
}

export const defaultSiteConfig: SiteConfig = {
  executor: 'local',
  parallelEnvironment: 'smp',
  memoryResource: 'h_vmem',
  memoryPerSlot: true,
  options: [],
  maxJobs: 5000,
  // Slurm's default MaxArraySize, 1001, allows no higher index.
  arraySize: 1000,
  pollMinMs: 1000,
  pollMaxMs: 30_000,
  // NFS caches a folder for up to a minute by default, and a busy server adds to that.
  graceMs: 120_000,
  commandTimeoutMs: 60_000,
  killGraceMs: 10_000,
  containerCommand: ['apptainer', 'exec'],
};
