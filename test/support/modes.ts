import { test as base, beforeAll, describe, type TestAPI } from 'vitest';
import type { TestDeployment } from '../emulators/deployment.ts';
import { available } from './requires.ts';
import { Workspace, withWorkspace } from './workspace.ts';

export type Mode = 'embedded' | 'deployed';

const CORES = '8';

/** The stack that `npm test` has deployed. */
export const deployment: Omit<TestDeployment, 'stop'> | undefined = process.env.HEADWATER_TEST_DEPLOYMENT
  ? JSON.parse(process.env.HEADWATER_TEST_DEPLOYMENT)
  : undefined;

/** Declares the same tests twice: embedded, and on the deployed stack with an agent of this file's own. */
export function inBothModes(declare: (test: TestAPI<{ workspace: Workspace }>, mode: Mode) => void): void {
  describe.concurrent('embedded', () => declare(testWith({}, ['-j', CORES]), 'embedded'));

  describe.runIf(available('the AWS emulator', deployment !== undefined)).concurrent('deployed', () => {
    // Test files that run at the same time have different pool ids.
    const site = deployment?.sites[Number(process.env.VITEST_POOL_ID) - 1] ?? '';
    const env = { ...deployment?.env, HEADWATER_STACK: deployment?.stack ?? '' };
    beforeAll(() => serveSite(site, env));
    declare(testWith(env, ['--site', site]), 'deployed');
  });
}

function serveSite(site: string, env: Record<string, string>): () => Promise<void> {
  const root = Object.assign(new Workspace(), { env });
  const agent = root.headwater('agent', '--site', site, '-j', '32');
  return () =>
    withWorkspace(root, {}, async () => {
      agent.kill('SIGTERM');
      await agent;
    });
}

function testWith(env: Record<string, string>, runFlags: string[]) {
  return base.extend<{ workspace: Workspace }>({
    workspace: ({ task }, use) =>
      withWorkspace(Object.assign(new Workspace(), { env: { ...env }, runFlags }), task, use),
  });
}
