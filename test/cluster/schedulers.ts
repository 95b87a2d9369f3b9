import { execFileSync, spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export interface RealScheduler {
  executor: 'sge' | 'slurm';
  title: string;
  /** Takes `up`, `down` or `env`. */
  script: string;
  /** What its commands need in their environment. */
  env: Record<string, string>;
  isUp(): boolean;
}

export const gridEngine = realScheduler('sge', 'Grid Engine', 'gridengine', 'qstat');
export const slurm = realScheduler('slurm', 'Slurm', 'slurm', 'squeue');
export const realSchedulers = [gridEngine, slurm];

function realScheduler(executor: RealScheduler['executor'], title: string, name: string, probe: string) {
  const script = fileURLToPath(new URL(`../../.ci/clusters/${name}`, import.meta.url));
  const exports = execFileSync('bash', [script, 'env'], { encoding: 'utf8' });
  const env = Object.fromEntries([...exports.matchAll(/^export (\w+)=(.*)$/gm)].map((match) => match.slice(1)));
  const isUp = () => spawnSync(probe, { env: { ...process.env, ...env }, timeout: 30_000 }).status === 0;
  return { executor, title, script, env, isUp } satisfies RealScheduler;
}
