import { appendFileSync } from 'node:fs';
import { relative } from 'node:path';
import { expect } from 'vitest';

/** For `describe.runIf`. What is missing is named at the end of `npm test`, and in CI it is a failure. */
export function available(name: string, isThere: boolean): boolean {
  if (isThere) return true;
  if (process.env.CI) throw new Error(`${name} is missing, and in CI no test may be skipped.`);
  const line = `Skipped the tests in ${relative('.', expect.getState().testPath ?? '')} that need ${name}.`;
  if (process.env.HEADWATER_TEST_SKIPS) appendFileSync(process.env.HEADWATER_TEST_SKIPS, `${line}\n`);
  else console.warn(line);
  return false;
}
