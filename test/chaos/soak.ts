import { availableParallelism } from 'node:os';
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

const verdicts = await Promise.all(options.replay === undefined ? [simulateRuns(), kill()] : [replay(options.replay)]);
process.exitCode = verdicts.every(Boolean) ? 0 : 1;

/** One share for each core. */
async function simulateRuns(): Promise<boolean> {
  const share = Math.ceil(options.runs / availableParallelism()) || 1;
  const starts = Array.from({ length: Math.ceil(options.runs / share) }, (_, index) => index * share);
  const surveys = await Promise.all(
    starts.map(async (start) => {
      const [seed, runs] = [options.seed + start, Math.min(share, options.runs - start)];
      const survey = await launch<Survey>({ kind: 'survey', seed, runs });
      for (const { seed, check, detail } of survey.violations) console.log(`Seed ${seed} fails "${check}":\n${detail}`);
      console.log(`${survey.runs} runs from seed ${seed}. Violations: ${survey.violations.length}.`);
      return survey;
    }),
  );
  const total = (countOf: (survey: Survey) => number) => surveys.reduce((sum, survey) => sum + countOf(survey), 0);
  for (const name of new Set(surveys.flatMap(({ tally }) => Object.keys(tally)).sort())) {
    console.log(`${String(total(({ tally }) => tally[name] ?? 0)).padStart(9)}  ${name}`);
  }
  const violations = total((survey) => survey.violations.length);
  console.log(`Simulated ${total(({ runs }) => runs)} runs from seed ${options.seed}. Violations: ${violations}.`);
  return violations === 0;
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
