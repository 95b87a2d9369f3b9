import { simulate } from './simulate.ts';
import type { Violation } from './world/world.ts';

export { simulate };

export interface Findings {
  runs: number;
  violations: (Violation & { seed: number })[];
  tally: Record<string, number>;
}

/** Simulates one seed after another, until they are all done or enough have failed. */
export async function simulateSeeds(first: number, count: number, maxViolations: number): Promise<Findings> {
  const findings: Findings = { runs: 0, violations: [], tally: {} };
  for (let seed = first; seed < first + count && findings.violations.length < maxViolations; seed++) {
    const { violation, tally } = await simulate(seed);
    findings.runs++;
    if (violation) findings.violations.push({ seed, ...violation });
    for (const [name, times] of tally) findings.tally[name] = (findings.tally[name] ?? 0) + times;
  }
  return findings;
}
