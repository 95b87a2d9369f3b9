import { Command, InvalidArgumentError } from 'commander';
import { execa } from 'execa';
import { launch } from '../simulator/launch.ts';
import type { Survey } from '../simulator/main.ts';
import type { Violation } from '../simulator/world/world.ts';

// `npm run soak`: the long form of the simulator's and the kills' tests.

const options = new Command('npm run soak --')
  .option('--runs <count>', 'runs to simulate', count, 100_000)
  .option('--kills <count>', 'real processes to kill', count, 1000)
  .option('--seed <number>', 'the first seed', count, 1)
  .option('--replay <seed>', 'only tell the story of that simulated run', count)
  .parse()
  .opts<{ runs: number; kills: number; seed: number; replay?: number }>();

const isSound = options.replay === undefined ? (await simulateRuns()) && (await kill()) : await replay(options.replay);
process.exitCode = isSound ? 0 : 1;

async function simulateRuns(): Promise<boolean> {
  const { runs, violations, tally } = await launch<Survey>({ kind: 'survey', seed: options.seed, runs: options.runs });
  for (const name of Object.keys(tally).sort()) console.log(`${String(tally[name]).padStart(9)}  ${name}`);
  for (const { seed, check, detail } of violations) console.log(`\nSeed ${seed} fails "${check}":\n${detail}`);
  console.log(`Simulated ${runs} runs from seed ${options.seed}. Violations: ${violations.length}.`);
  return violations.length === 0;
}

async function kill(): Promise<boolean> {
  if (options.kills === 0) return true;
  const env = { HEADWATER_TEST_KILLS: String(options.kills), HEADWATER_TEST_SEED: String(options.seed) };
  const words = ['test', '--', 'test/chaos/kills.test.ts', '--reporter=verbose'];
  return !(await execa('npm', words, { env, stdio: 'inherit', reject: false })).failed;
}

async function replay(seed: number): Promise<boolean> {
  const { story, violation } = await launch<{ story: string[]; violation?: Violation }>({ kind: 'replay', seed });
  console.log(story.join('\n'));
  console.log(violation ? `It fails "${violation.check}":\n${violation.detail}` : 'It breaks no guarantee.');
  return !violation;
}

function count(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}
