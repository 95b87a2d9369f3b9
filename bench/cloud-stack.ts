import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { execa } from 'execa';
import { connect } from '../cli/cloud/connect.ts';
import { s3Traces } from '../shared/aws/traces.ts';
import { openLine } from '../test/cloud/line.ts';
import { deployTo } from '../test/emulators/deployment.ts';
import { startMiniStack } from '../test/emulators/ministack.ts';
import { headwaterBin } from '../test/support/bin.ts';
import { countCall, countFunctions, type Usage } from './cloud-meter.ts';
import type { Bench } from './harness.ts';

export type BenchStack = Awaited<ReturnType<typeof startStack>>;

/** A deployment with one site. If it is metered, every request passes through this process, which slows it a little. */
export async function startStack(bench: Bench, isMetered: boolean) {
  const line = await openLine(() => endpoint);
  const detour: Record<string, string> = isMetered ? { AWS_ENDPOINT_URL: line.url } : {};
  const emulator = await startMiniStack(detour);
  const endpoint: string = emulator.env.AWS_ENDPOINT_URL ?? '';
  const deployment = await deployTo(emulator, 1);
  const env = { ...deployment.env, ...detour, HEADWATER_STACK: deployment.stack };
  const root = bench.folder();
  const headwater = (...words: string[]) => bench.headwater(words, { cwd: root, env });
  // This process reads the emulator directly, so its own looking is not metered.
  Object.assign(process.env, deployment.env);
  const { log, bucket } = await connect(deployment.stack);

  /** Until the trace is written too, which is the last that a run costs. */
  async function untilFinished(runIds: string[]): Promise<void> {
    for (const runId of runIds) {
      let last = await log.last(runId);
      for (; last?.summary.status === 'running'; last = await log.last(runId)) await pause(500);
      if (last?.summary.status !== 'finished') throw new Error(`The run ${runId} is ${last?.summary.status}.`);
      while ((await s3Traces(bucket).position(runId, 1))?.sequence !== last.sequence) await pause(500);
    }
  }

  return {
    env,
    root,
    headwater,
    untilFinished,

    /** With no one watching. */
    async run(file: string, runId: string): Promise<void> {
      await headwater('run', file, '--id', runId, '--detach');
      await untilFinished([runId]);
    },

    /** Writes a workflow with those tasks, and gives its file. */
    workflow(tasks: object): string {
      const file = join(bench.folder(), 'flow.json');
      writeFileSync(file, JSON.stringify({ name: 'bench', tasks }));
      return file;
    },

    /** Makes the folder that a run's tasks write to, and gives its workdir. */
    prepare(runId: string): string {
      mkdirSync(join(root, runId, 'out'), { recursive: true });
      return join(root, runId);
    },

    async withAgent<Result>(cores: number, work: (agent: { kill(signal: NodeJS.Signals): void }) => Promise<Result>) {
      const agent = execa(process.execPath, [headwaterBin, 'agent', '-j', String(cores)], { cwd: root, env });
      try {
        return await work(agent);
      } finally {
        agent.kill('SIGTERM');
        await agent;
      }
    },

    async meter(work: () => Promise<unknown>): Promise<Usage> {
      const [usage, startTime]: [Usage, number] = [new Map(), Date.now()];
      line.onReply = (call, answer) => countCall(usage, call, answer);
      await work();
      line.onReply = undefined;
      await countFunctions(usage, endpoint, startTime);
      return usage;
    },

    /** Only sweep looks at the dead-letter queues. */
    untilSwept(): Promise<void> {
      return new Promise((resolve) => {
        line.onReply = ({ action }) => action === 'GetQueueAttributes' && resolve();
      });
    },

    async stop(): Promise<void> {
      line.close();
      await deployment.stop();
    },
  };
}
