import { execa } from 'execa';
import { afterAll, expect, test } from 'vitest';
import { cloudChecks } from '../../cli/cloud/checks.ts';
import { openDeployment } from '../../shared/aws/stacks.ts';
import { startMiniStack } from '../emulators/ministack.ts';
import { Workspace, withWorkspace } from '../support/workspace.ts';

const emulator = await startMiniStack();
Object.assign(process.env, emulator.env);
const workspace = new Workspace();
afterAll(() => withWorkspace(workspace, {}, emulator.stop));

// Each test goes on from the one before.

const sites = async () => (await openDeployment('Lab')).Sites;
const refusal = async (...words: string[]) => {
  const { exitCode, stderr } = await workspace.headwater(...words);
  expect(exitCode, stderr).toBe(2);
  return stderr;
};

test('before there is a stack, commands say what is wrong and change nothing', async () => {
  expect(await refusal('ls', '--stack', 'Lab')).toContain('no Headwater stack called "Lab"');
  expect(await refusal('deploy', '--site', 'My HPC', '--yes')).toContain('"My HPC" cannot name a site');
  workspace.env = { AWS_ENDPOINT_URL: 'http://127.0.0.1:9' };
  expect(await refusal('ls', '--stack', 'Lab')).toMatch(/ECONNREFUSED.*set HTTPS_PROXY/s);
  workspace.env = {};
  expect(await refusal('deploy')).toContain('Pass --yes');
  expect(await cloudChecks('Lab')).toMatchObject([
    { name: 'stack', ok: false, remedy: expect.stringContaining('deploy') },
  ]);
});

test('deploy sets up an empty account, and says how to go on', async () => {
  expect(await workspace.output('deploy', '--stack', 'Lab', '--site', 'hpc', '--yes')).toContain(
    'headwater agent --stack Lab --site hpc',
  );
  expect((await cloudChecks('Lab')).map(({ ok }) => ok)).toEqual([true, true, true, true]);
  expect(await refusal('deploy', '--stack', 'CDKToolkit', '--yes')).toContain('was not deployed by this command');
});

test('cdk deploy adds a site and keeps the one that is there', async () => {
  const flags = ['--output', workspace.path('cdk.out'), '--require-approval', 'never', '--no-notices'];
  await execa({ preferLocal: true })`cdk deploy -c stack=Lab -c sites=annex ${flags}`;
  expect(await sites()).toBe('annex,hpc');

  workspace.workflow('tasks: { only: { run: "true" } }');
  expect(await refusal('run', 'flow.yaml', '--stack', 'Lab')).toContain('Pass --site with one of: annex, hpc');
  expect(await refusal('agent', '--stack', 'Lab', '--site', 'hcp')).toContain('has no site "hcp"');
});

test('a site goes only when it is named, and never the last or one with a live run', async () => {
  const remove = ['deploy', '--stack', 'Lab', '--yes', '--remove-site'];
  expect(await refusal(...remove, 'hcp')).toContain('has no site "hcp" to remove');
  await workspace.output('run', 'flow.yaml', '--stack', 'Lab', '--site', 'hpc', '--id', 'live', '--detach');
  expect(await refusal(...remove, 'hpc')).toContain('the run live is running on the site hpc');
  await workspace.output(...remove, 'annex');
  expect(await sites()).toBe('hpc');
  expect(await refusal(...remove, 'hpc')).toContain('a stack needs a site');
});
