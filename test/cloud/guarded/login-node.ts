import { copyFileSync } from 'node:fs';
import { execa } from 'execa';
import { expect, type onTestFinished } from 'vitest';
import { awaitFile, eventually, type Workspace } from '../../support/workspace.ts';
import { openLine } from '../line.ts';
import { emulator, succeeds, sweep, test } from './stack.ts';

const STEPS = ['first', 'second', 'third'];

/** Starts three steps in a row. The first runs until the test writes `go`. */
async function startSteps(workspace: Workspace): Promise<void> {
  workspace.workflow(`
    tasks:
      first: { run: "echo first >> ran; ${awaitFile('go')}; touch first-ended" }
      second: { needs: [first], run: echo second >> ran }
      third: { needs: [second], run: echo third >> ran }`);
  await succeeds(workspace.run('--detach'));
}

async function expectEachStepOnce(workspace: Workspace): Promise<void> {
  await workspace.untilExists('ran');
  workspace.write('go');
  await eventually(() => expect(workspace.lines('ran')).toContain('third'));
  await workspace.untilStatuses({ third: 'done' });
  expect(workspace.lines('ran')).toEqual(STEPS);
}

function watch(agent: ReturnType<Workspace['headwater']>) {
  let said = '';
  agent.stderr.on('data', (chunk) => {
    said += chunk;
  });
  return { agent, untilSays: (words: string) => eventually(() => expect(said).toContain(words)) };
}

async function throughProxy(login: Workspace, whenDone: typeof onTestFinished) {
  const line = await openLine(() => emulator.env.AWS_ENDPOINT_URL ?? '');
  whenDone(() => void line.close());
  // Nothing listens on port 9, so only the proxy leads to the emulator.
  Object.assign(login.env, {
    AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
    http_proxy: line.url,
    no_proxy: '',
    NO_PROXY: '',
  });
  return line;
}

test('a run is served by nothing but single rounds, which say nothing', async ({ site, workspace }) => {
  await startSteps(workspace);
  const round = async () => expect(await site.agent('--once')).toMatchObject({ exitCode: 0, all: '' });
  while (!workspace.exists('ran')) await round();
  workspace.write('go');
  while ((await workspace.status()).status === 'running') await round();
  await expectEachStepOnce(workspace);
});

test('a standby on another host takes over from a frozen agent, which wakes to stand by in its turn', async ({
  site,
  workspace,
}) => {
  const first = watch(site.agent());
  await startSteps(workspace);
  await workspace.untilExists('ran');
  site.login.host = 'login-2';
  const second = watch(site.agent());
  await second.untilSays(`Standing by: process ${first.agent.pid} on `);
  expect(await site.agent('--once')).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('Nothing to do') });

  first.agent.kill('SIGSTOP');
  await second.untilSays('Serving');
  workspace.write('go');
  first.agent.kill('SIGCONT');
  await first.untilSays(`Standing by: process ${second.agent.pid} on login-2`);
  await expectEachStepOnce(workspace);
});

test('a poll that the proxy swallows is given up, and the run goes on', async ({ site, workspace, onTestFinished }) => {
  const line = await throughProxy(site.login, onTestFinished);
  let polls = 0;
  line.fate = ({ action }) => (action === 'ReceiveMessage' && ++polls === 1 ? 'swallow' : 'pass');
  const { untilSays } = watch(site.agent());
  await startSteps(workspace);
  await untilSays('Cannot get orders: TimeoutError');
  await expectEachStepOnce(workspace);
});

test('expired credentials delay a result and harm no job, and new ones need no restart', async ({
  site,
  workspace,
  onTestFinished,
}) => {
  const { login } = site;
  const { AWS_ACCESS_KEY_ID: id, AWS_SECRET_ACCESS_KEY: secret } = login.env;
  const writeKeys = (key?: string) =>
    login.write('keys', `[default]\naws_access_key_id=${key}\naws_secret_access_key=${secret}`);
  Object.assign(login.env, {
    AWS_ACCESS_KEY_ID: '',
    AWS_SECRET_ACCESS_KEY: '',
    AWS_SHARED_CREDENTIALS_FILE: writeKeys(id),
  });
  const line = await throughProxy(site.login, onTestFinished);
  line.fate = ({ request }) =>
    request.headers.authorization?.includes('=expired/') ? { error: 'ExpiredToken' } : 'pass';
  const { untilSays } = watch(site.agent());
  await startSteps(workspace);
  await workspace.untilExists('ran');

  writeKeys('expired');
  await untilSays('Cannot get orders: ExpiredToken');
  workspace.write('go');
  await workspace.untilExists('first-ended');
  expect(workspace.lines('ran')).toEqual(['first']);
  writeKeys(id);
  await expectEachStepOnce(workspace);
});

test('following a run outlasts an outage', async ({ site, workspace, onTestFinished }) => {
  site.agent();
  await startSteps(workspace);
  const line = await throughProxy(workspace, onTestFinished);
  let queries = 0;
  line.fate = ({ action }) => (action === 'Query' && ++queries > 5 ? { error: 'ExpiredToken' } : 'pass');
  const follower = watch(workspace.headwater('trace', workspace.id, '--follow'));
  await follower.untilSays('The run goes on.');
  line.fate = () => 'pass';
  workspace.write('go');
  expect(await follower.agent).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('\trun.end\t') });
});

test('a clean stop leaves its job running, and the bundled file, copied alone, adopts it', async ({
  site,
  workspace,
  onTestFinished,
}) => {
  const agent = site.agent();
  await startSteps(workspace);
  await workspace.untilExists('ran');
  agent.kill('SIGTERM');
  expect(await agent).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('Stopped. Jobs go on') });

  const { login } = site;
  copyFileSync('dist/agent/headwater-agent.mjs', login.path('agent.mjs'));
  const copy = execa({ cwd: login.folder, env: login.env, reject: false })`node agent.mjs --site ${site.name}`;
  onTestFinished(() => void copy.kill('SIGKILL'));
  await expectEachStepOnce(workspace);
});

test("an agent started in another folder does not start a live run's jobs again", async ({ site, workspace }) => {
  const agent = site.agent();
  await startSteps(workspace);
  await workspace.untilExists('ran');
  expect(await site.agent('--root', 'other')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(`Pass --root ${site.login.folder} to stand by`),
  });

  agent.kill('SIGKILL');
  await agent;
  const astray = watch(site.agent('--root', 'other'));
  await sweep();
  await astray.untilSays(`The run ${workspace.id} began under ${site.login.folder}`);
  astray.agent.kill('SIGTERM');
  await astray.agent;
  site.agent();
  await expectEachStepOnce(workspace);
});
