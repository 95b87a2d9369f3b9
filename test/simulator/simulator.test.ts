import { beforeAll, describe, expect, test } from 'vitest';
import { launch } from './launch.ts';
import type { Survey } from './main.ts';
import { SABOTAGES, saboteur } from './sabotages.ts';
import { FAULT_NAMES } from './world/world.ts';

const FEATURES = [
  ...['ended finished', 'ended failed', 'ended stopped', 'run.halt', 'cache.reset', 'plan.retire', 'site.found'],
  ...['node.retry', 'node.reuse', 'node.rerun', 'node.reset', 'node.withdraw', 'node.stopped', 'node.add', 'node.late'],
  ...['launch.wait', 'time.reach', 'operator.reload', 'states compared'],
];

test('simulated runs meet every fault and break no guarantee', async () => {
  const { violations, tally } = await launch<Survey>({ kind: 'survey', seed: 1, runs: 500 });

  expect(violations).toEqual([]);
  expect([...FAULT_NAMES, ...FEATURES].filter((name) => !tally[name])).toEqual([]);
});

test('a seed replays exactly', async () => {
  const replay = () => launch<{ story: string[] }>({ kind: 'replay', seed: 7 });
  const { story } = await replay();

  expect(story.length).toBeGreaterThan(20);
  expect((await replay()).story).toEqual(story);
});

describe('the checks can fail', () => {
  let seeds: (number | null)[] = [];
  beforeAll(async () => {
    seeds = await launch({ kind: 'sabotage', checks: SABOTAGES.map(({ check }) => check), runs: 1000 }, [saboteur]);
  });

  for (const [index, { bug, check }] of SABOTAGES.entries()) {
    test(`"${check}" fails if ${bug}`, () => expect(seeds[index]).toBeTypeOf('number'));
  }
});
