import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { prepareStart } from '../../cli/runs/start.ts';
import { systemClock } from '../../shared/clock.ts';
import { Layout } from '../../shared/files/layout.ts';
import { contend } from '../../shared/files/lease.ts';
import { ownLog } from '../../shared/files/owned-log.ts';
import { createFileSnapshots } from '../../shared/files/snapshots.ts';
import type { Launch } from '../../shared/protocol/orders.ts';
import type { FromSite, Report } from '../../shared/protocol/reports.ts';
import { hasEnded } from '../../shared/run/events.ts';
import { createAdvance } from '../../shared/services/advance.ts';

const ROUNDS = 200;
const ROUND_US = 60e6;

/**
 * Writes the log of a finished run of about that many nodes, without running their commands: the real decider hears
 * from a made-up site, on a clock of its own.
 */
export async function writeLargeRun(folder: string, runId: string, nodeCount: number): Promise<void> {
  const file = join(folder, 'large.yaml');
  writeFileSync(file, workflowOf(Math.ceil(nodeCount / 4)));
  const { request } = await prepareStart(file, { id: runId }, { folder });
  const layout = new Layout(folder);
  const lease = contend(layout.part(runId, 'owner'))();
  if (!('release' in lease)) throw new Error(`Run ${runId} is in use.`);
  const log = ownLog(layout, runId, lease);
  let nowUs = systemClock.nowUs() - 2 * ROUNDS * ROUND_US;
  const advance = createAdvance({
    log,
    clock: { ...systemClock, nowUs: () => nowUs },
    sites: { send: async () => {} },
    snapshots: createFileSnapshots(layout),
    isOnlyWriter: true,
  });

  const { state, reply } = await advance(runId, { kind: 'request', request });
  if (!state) throw new Error(`The run did not start: ${JSON.stringify(reply)}`);
  const { run, site } = state.facts;
  const say = (message: FromSite) => advance(runId, { kind: 'site', site, messages: [message] });
  await say({ kind: 'hello', run, nonce: 'first', host: 'login' });
  while (!hasEnded(state.facts.status)) {
    const launches = [...state.net.open.values()].flatMap(({ progress }) => progress.open?.launch ?? []);
    const reports = launches.slice(0, Math.ceil(nodeCount / ROUNDS)).flatMap((launch) => reportsOf(launch, nowUs));
    const { session, batch } = state.facts.heard;
    nowUs += ROUND_US;
    await say({ kind: 'batch', run, session, number: batch + 1, reports });
  }
  log.close();
  lease.release();
}

function reportsOf({ id }: Launch, atUs: number): Report[] {
  const wallMs = 30_000 + ((id * 7919) % 29_000);
  const usage = { wallMs, cpuMs: wallMs * 0.8, peakMemoryMb: 300 + (id % 400) };
  return [
    { launch: id, atUs, kind: 'started', line: 1, host: `node${id % 64}`, job: String(id) },
    { launch: id, atUs: atUs + wallMs * 1000, kind: 'ended', exitCode: 0, usage },
  ];
}

function workflowOf(samples: number): string {
  return `name: large
tables:
  sample: { range: [1, ${samples}] }
defaults: { memory: 1G, time: 10m }
tasks:
  trim: { each: sample, run: "true" }
  align: { each: sample, needs: [trim], run: "true" }
  sort: { each: sample, needs: [align], run: "true" }
  call: { each: sample, needs: [sort], run: "true" }
  joint: { needs: [call], run: "true" }
`;
}
