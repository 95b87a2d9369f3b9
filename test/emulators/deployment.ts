import { execa } from 'execa';
import { headwaterBin } from '../support/bin.ts';
import { startMiniStack } from './ministack.ts';
import { awsEnvironment, type Emulator } from './server.ts';

export interface TestDeployment {
  /** The AWS settings that reach it. It does not set HEADWATER_STACK. */
  env: Record<string, string>;
  stack: string;
  sites: string[];
  stop(): Promise<void>;
}

/**
 * Deploys the built stack with `headwater deploy`: to a MiniStack of its own, or to the running LocalStack whose
 * address is in HEADWATER_TEST_ENDPOINT.
 */
export async function startDeployment(siteCount = 16): Promise<TestDeployment> {
  const endpoint = process.env.HEADWATER_TEST_ENDPOINT;
  const emulator = endpoint ? { env: awsEnvironment(endpoint), stop: async () => {} } : await startMiniStack();
  return deployTo(emulator, siteCount);
}

export async function deployTo({ env, stop }: Pick<Emulator, 'env' | 'stop'>, siteCount: number) {
  // An emulator that outlives the tests still holds the runs of the last time.
  const stack = `Test${Date.now().toString(36)}`;
  const sites = Array.from({ length: siteCount }, (_, index) => `site-${index + 1}`);
  try {
    const command = ['deploy', '--yes', '--stack', stack, ...sites.flatMap((site) => ['--site', site])];
    await execa(process.execPath, [headwaterBin, ...command], { env });
  } catch (error) {
    await stop();
    throw error;
  }
  return { env, stack, sites, stop };
}
