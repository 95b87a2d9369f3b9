import { setImmediate } from 'node:timers/promises';
import { Referee } from './checks/referee.ts';
import { checkTraces } from './checks/trace.ts';
import { Cloud, SWEEP_MS } from './cloud/cloud.ts';
import { Agents } from './site/agents.ts';
import { Disk } from './site/disk.ts';
import { FakeScheduler } from './site/scheduler.ts';
import { Catalog } from './users/catalog.ts';
import { Operator } from './users/operator.ts';
import { World } from './world/world.ts';

const MAX_LAST_SWEEPS = 3;

/** One run, from its start to the end of its last attempt. All that happens follows from the seed. */
export async function simulate(seed: number, narrate?: (line: string) => void): Promise<World> {
  const world = new World(seed, narrate);
  const disk = new Disk(world);
  const catalog = new Catalog();
  const referee = new Referee(world, disk, catalog);
  const scheduler = new FakeScheduler({ world, disk, catalog, witness: referee.witness });
  const cloud: Cloud = new Cloud(
    world,
    (message) => agents.deliver(message),
    (commit) => guarded(() => referee.landed(commit)),
  );
  const agents = new Agents(world, disk, scheduler, (message) => cloud.report(message));
  const caught = (error: unknown) => world.caught(error);
  const guarded = (work: () => void) => {
    try {
      work();
    } catch (error) {
      caught(error);
    }
  };

  let isOver = false;
  world.timeline.after(0, async () => {
    await new Operator(world, disk, catalog, cloud, referee).work().catch(caught);
    for (let sweeps = 0; sweeps < MAX_LAST_SWEEPS && !cloud.isAtRest(); sweeps++) await world.timeline.sleep(SWEEP_MS);
    checkTraces(world, cloud.stores);
    isOver = true;
  });
  process.on('unhandledRejection', caught);
  await world.timeline.runUntil(() => isOver || world.violation !== undefined).catch(caught);
  // Node tells of unhandled rejections only once it is idle.
  await setImmediate();
  process.off('unhandledRejection', caught);
  return world;
}
