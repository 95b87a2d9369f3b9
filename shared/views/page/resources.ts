import { groupBy } from '../../collections.ts';
import { splitNodeId } from '../../workflow/graph.ts';
import { coreHoursOf, queueMsOf, runMsOf, type Try } from '../history.ts';
import { boxNamesOf } from './dag.ts';
import type { Told } from './story.ts';

/** What all the tries of all attempts took. */
export interface Resources {
  tries: number;
  coreHours: number;
  /** Of those, the ones that went to tries that failed or were stopped. */
  lostCoreHours: number;
  tasks: TaskResources[];
}

export interface TaskResources {
  task: string;
  tries: number;
  coreHours: number;
  medianQueueMs?: number;
  /** Means over the time that the tries ran. */
  cores: Use;
  /** The most that any try asked for, and the most that any used. */
  memoryMb: Use;
  timeMs: Use;
}

/** What was not asked for, or not measured, is left out. */
export interface Use {
  asked?: number;
  used?: number;
}

export function resourcesOf({ state, story }: Told, nowUs: number): Resources {
  const boxNames = boxNamesOf(state);
  const started = [...story.tries.values()].flat().filter(({ startedUs }) => startedUs !== undefined);
  const groups = groupBy(started, ({ launch }) => {
    const { task } = splitNodeId(launch.node);
    return boxNames.get(task) ?? task;
  });
  const coreHoursIn = (tries: Try[]) => sum(tries, (entry) => coreHoursOf(entry, nowUs));
  return {
    tries: started.length,
    coreHours: coreHoursIn(started),
    lostCoreHours: coreHoursIn(started.filter(({ status }) => status === 'failed' || status === 'stopped')),
    tasks: Array.from(groups, ([task, tries]) => ({
      task,
      tries: tries.length,
      coreHours: coreHoursIn(tries),
      medianQueueMs: Float64Array.from(tries, (entry) => queueMsOf(entry) ?? 0).sort()[tries.length >> 1],
      cores: coresOf(tries),
      memoryMb: {
        asked: most(tries, ({ launch }) => launch.memoryMb),
        used: most(tries, ({ usage }) => usage?.peakMemoryMb),
      },
      timeMs: {
        asked: most(tries, ({ launch }) => launch.timeSeconds && launch.timeSeconds * 1000),
        used: most(tries, (entry) => runMsOf(entry, nowUs)),
      },
    })),
  };
}

function coresOf(tries: Try[]): Use {
  const measured = tries.filter(({ usage }) => usage?.cpuMs !== undefined);
  const wallMs = sum(measured, runMsOf);
  if (wallMs === 0) return { asked: most(tries, ({ launch }) => launch.cpus) };
  return {
    asked: sum(measured, (entry) => entry.launch.cpus * (runMsOf(entry) ?? 0)) / wallMs,
    used: sum(measured, ({ usage }) => usage?.cpuMs) / wallMs,
  };
}

function sum(tries: Try[], figureOf: (entry: Try) => number | undefined): number {
  return tries.reduce((total, entry) => total + (figureOf(entry) ?? 0), 0);
}

function most(tries: Try[], figureOf: (entry: Try) => number | undefined): number | undefined {
  const highest = tries.reduce((found, entry) => Math.max(found, figureOf(entry) ?? -1), -1);
  return highest < 0 ? undefined : highest;
}
