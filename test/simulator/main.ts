import { simulate } from './simulate.ts';
import type { Violation } from './world/world.ts';

// The simulator as a program, which launch.ts bundles. It takes a job as its argument, and prints JSON.

export type Job =
  | { kind: 'survey'; seed: number; runs: number }
  | { kind: 'replay'; seed: number }
  /** For each sabotage in turn, looks for a seed that trips its check. */
  | { kind: 'sabotage'; checks: string[]; runs: number };

export interface Survey {
  runs: number;
  violations: (Violation & { seed: number })[];
  tally: Record<string, number>;
}

const MAX_VIOLATIONS = 20;
const RUNS_BETWEEN_NEWS = 10_000;

async function survey(first: number, runs: number): Promise<Survey> {
  const found: Survey = { runs: 0, violations: [], tally: {} };
  for (let seed = first; found.runs < runs && found.violations.length < MAX_VIOLATIONS; seed++) {
    const { violation, tally } = await simulate(seed);
    for (const [name, times] of tally) found.tally[name] = (found.tally[name] ?? 0) + times;
    if (violation) {
      found.violations.push({ seed, ...violation });
      console.error(`Seed ${seed} fails "${violation.check}". To see it happen: npm run soak -- --replay ${seed}`);
    }
    if (++found.runs % RUNS_BETWEEN_NEWS === 0) console.error(`Simulated ${found.runs} runs.`);
  }
  return found;
}

async function replay(seed: number): Promise<{ story: string[]; violation?: Violation }> {
  const story: string[] = [];
  const { violation } = await simulate(seed, (line) => story.push(line));
  return { story, violation };
}

async function sabotage(checks: string[], runs: number): Promise<(number | null)[]> {
  const seeds = [];
  for (const [index, check] of checks.entries()) {
    Object.assign(globalThis, { sabotage: index });
    let seed = 1;
    while (seed <= runs && (await simulate(seed)).violation?.check !== check) seed++;
    seeds.push(seed <= runs ? seed : null);
  }
  return seeds;
}

function carryOut(job: Job): Promise<unknown> {
  if (job.kind === 'survey') return survey(job.seed, job.runs);
  return job.kind === 'replay' ? replay(job.seed) : sabotage(job.checks, job.runs);
}

console.log(JSON.stringify(await carryOut(JSON.parse(process.argv[2] ?? ''))));
