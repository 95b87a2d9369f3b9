import { localCapacity, whyTooBig } from '../../agent/capacity.ts';
import type { RunOptions } from '../../shared/protocol/commands.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Workflow } from '../../shared/workflow/workflow.ts';
import { siteConfigOf } from './site-config.ts';

/** Refuses an embedded run of which a task, on any of its tries, could never start on this machine. */
export async function checkFit({ tasks }: Workflow, options: RunOptions): Promise<void> {
  const config = await siteConfigOf(options);
  const executor = options.executor ?? config.executor;
  const isLocal = executor === 'local';
  if (!isLocal) (await import('../../agent/executors/cluster/installed.ts')).requireScheduler(executor);
  const asking = tasks.filter(
    ({ script, cpus, memoryMb, placement }) =>
      script !== undefined && (cpus || memoryMb) && (isLocal || placement?.executor),
  );
  if (asking.length === 0) return;

  const capacity = localCapacity(config, options.cores);
  const problems = asking.flatMap(({ name, cpus = [1], memoryMb = [0], retries = 0 }) => {
    const most = (choices: number[]) => Math.max(...choices.slice(0, retries + 1));
    const why = whyTooBig({ cpus: most(cpus), memoryMb: most(memoryMb) }, capacity);
    const path = ['tasks', name, most(cpus) > capacity.cores ? 'cpus' : 'memory'];
    return why ? [{ path, cause: `task "${name}" is too big for this machine: ${why.cause}`, remedy: why.remedy }] : [];
  });
  if (problems.length > 0) throw new Refusal(problems.slice(0, MAX_PROBLEMS));
}

const MAX_PROBLEMS = 20;
