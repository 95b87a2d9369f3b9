import { describe, expect } from 'vitest';
import { openLine } from '../cloud/line.ts';
import { deployment } from '../support/modes.ts';
import { available } from '../support/requires.ts';
import { eventually, test } from '../support/workspace.ts';
import { expectSoundLedger, LEDGER, writeLedgeredWorkflow } from './ledger.ts';

const WIDTH = 4;

describe.runIf(available('the AWS emulator', deployment !== undefined))('deployed', () => {
  test('an agent that loses every reply for a while, and is then refused, changes no result', async ({ workspace }) => {
    const site = deployment?.sites[Number(process.env.VITEST_POOL_ID) - 1] ?? '';
    const env: Record<string, string> = { ...deployment?.env, HEADWATER_STACK: deployment?.stack ?? '' };
    const line = await openLine(() => env.AWS_ENDPOINT_URL ?? '');
    let calls = 0;
    line.fate = () => {
      if (workspace.exists(LEDGER)) calls++;
      return calls === 0 || calls > 10 ? 'pass' : calls <= 5 ? 'lose-reply' : { error: 'ServiceUnavailable' };
    };
    writeLedgeredWorkflow(workspace, WIDTH);
    workspace.env = { ...env, AWS_ENDPOINT_URL: line.url };
    const agent = workspace.headwater('agent', '--site', site, '-j', '2');
    workspace.env = env;
    try {
      const run = workspace.run('--site', site);
      await eventually(() => expect(calls).toBeGreaterThan(10));
      const { exitCode, all } = await run;
      expect(exitCode, all).toBe(0);
      expectSoundLedger(workspace, WIDTH);
    } finally {
      agent.kill('SIGTERM');
      await agent;
      line.close();
    }
  });
});
