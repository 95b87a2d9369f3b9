import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { liveRuns } from '../../agent/spool/run-spool.ts';
import { MARK } from '../../agent/spool/status-lines.ts';
import { systemFiles } from '../../agent/system-files.ts';
import { isAlive } from '../support/processes.ts';
import { awaiting, RUN, TestSite, until } from './site.ts';

const COUNTED = 'echo "$HEADWATER_NODE" >> ran';

async function syncedSite(options?: ConstructorParameters<typeof TestSite>[0]): Promise<TestSite> {
  const site = new TestSite(options);
  await site.agent.quiet();
  return site;
}

function wrapperOf(job: string): number {
  return Number(execFileSync('cut', ['-d', ' ', '-f4', `/proc/${job}/stat`], { encoding: 'utf8' }));
}

/** Leaves a status file as another wrapper would have, while no agent runs. */
async function plant(site: TestSite, content: string): Promise<number> {
  await site.agent.stop();
  const launch = site.define(COUNTED);
  site.write({ launches: [launch] });
  mkdirSync(dirname(site.status(launch.id)), { recursive: true });
  writeFileSync(site.status(launch.id), content);
  site.start();
  return launch.id;
}

describe('orders', () => {
  test('that repeat or come out of order are carried out once, and a gap holds launches back', async () => {
    const site = await syncedSite();
    const [kept, cancelled] = [site.define(COUNTED), site.define(COUNTED)];
    const orders = [
      site.write({ launches: [kept, cancelled] }),
      site.write({ withdraw: [cancelled.id] }),
      site.write({}),
    ];
    for (const index of [2, 0, 0]) site.agent.deliver(orders[index] as never);
    await site.agent.quiet();
    for (const order of orders) site.agent.deliver(order);
    await site.heard(kept.id, 'ended');
    expect([site.read('ran'), site.of(cancelled.id, 'withdrawn').length]).toEqual(['node1\n', 1]);
  });

  test('that were lost come with the sync that a ping brings about', async () => {
    const site = await syncedSite();
    site.write({ launches: [site.define('true')] });
    site.ping();
    await site.heard(1, 'ended');
    expect(site.session).toBe(2);
  });

  test('start a new session when the run is replanned, and close it when the run has ended', async () => {
    const site = await syncedSite();
    site.order({ replanned: true });
    await site.agent.quiet();
    expect([site.session, liveRuns(systemFiles, site.spool)]).toEqual([2, [RUN]]);
    site.order({ ended: true });
    expect(liveRuns(systemFiles, site.spool)).toEqual([]);
  });

  test('wait while the lease is in doubt', async () => {
    const site = await syncedSite();
    site.mayAct = false;
    const id = site.launch(COUNTED);
    await site.agent.quiet();
    expect(readdirSync(`${site.folder}/tries`)).toEqual([]);
    site.mayAct = true;
    await site.heard(id, 'ended');
  });
});

describe('reports', () => {
  test('that could not be sent are read again after a hello', async () => {
    const site = await syncedSite();
    site.intercept = (message) => {
      if (message.kind === 'batch' && site.session === 1) throw new Error('the network is down');
    };
    await site.run(COUNTED);
    expect([site.read('ran'), site.warnings]).toEqual(['node1\n', ['Cannot reach the run: the network is down.']]);
    expect(site.agent.trouble()).toBeUndefined();
  });

  test('that were lost are missed by a ping', async () => {
    const site = await syncedSite();
    let lost = false;
    site.intercept = (message) => {
      lost ||= message.kind === 'batch' && message.reports.some((report) => report.kind === 'ended');
      return message.kind === 'hello' || site.session > 1;
    };
    const id = site.launch(COUNTED);
    await until(() => lost);
    site.ping();
    site.ping();
    await site.heard(id, 'ended');
    expect([site.read('ran'), site.session]).toEqual(['node1\n', 2]);
  });

  test('are gathered while launches wait, but a failure goes at once', async () => {
    const site = await syncedSite({ cores: 1, gatherMs: 3_600_000 });
    site.order({ launches: ['true', 'true', 'false', awaiting('never'), 'true'].map((script) => site.define(script)) });
    await site.heard(3, 'ended');
    expect(site.batches.map((batch) => batch.reports.length)).toEqual([6]);
  });
});

describe('a failure that stops the run', () => {
  test('withdraws what waits, and what was ordered before the core heard of it', async () => {
    const site = await syncedSite({ cores: 1 });
    site.order({ launches: [site.define('false', { stopsRun: true }), site.define(COUNTED)] });
    const crossing = site.write({ launches: [site.define(COUNTED)] });
    await site.heard(2, 'withdrawn');
    site.agent.deliver(crossing);
    await site.heard(3, 'withdrawn');
    await site.run(COUNTED);
    expect(site.read('ran')).toBe('node4\n');
  });

  test('does so too if it happened while no agent ran', async () => {
    const site = await syncedSite({ cores: 1 });
    site.order({ launches: [site.define(`${awaiting('go')}; false`, { stopsRun: true }), site.define(COUNTED)] });
    await site.heard(1, 'started');
    await site.agent.stop();
    site.put('go');
    await until(() => readFileSync(site.status(1), 'utf8').includes('exit'));
    site.start();
    await site.heard(2, 'withdrawn');
    expect(site.has('ran')).toBe(false);
  });
});

test('whole blocks are withdrawn with one file, and a successor knows it', async () => {
  const site = await syncedSite({ cores: 1 });
  const launches = Array.from({ length: 800 }, () => site.define(awaiting('never')));
  site.order({ launches });
  await site.heard(1, 'started');
  site.intercept = () => false;
  site.agent.deliver({ ...site.write({}), withdraw: launches.map((launch) => launch.id) });
  await site.agent.stop();
  expect([0, 1, 2, 3].map((block) => statSync(`${site.folder}/tries/${block}`).isFile())).toEqual([
    false,
    true,
    true,
    false,
  ]);
  site.intercept = () => true;
  site.start();
  await until(() => site.reports.filter((report) => report.kind === 'withdrawn').length === 799);
});

describe('a successor', () => {
  test('adopts a running try, counts its core, and can kill it', async () => {
    const site = new TestSite({ cores: 1 });
    const adopted = site.launch(`${COUNTED}; hw event up; ${awaiting('never')}`);
    await site.heard(adopted, 'event');
    await site.agent.stop();
    site.start();
    const next = site.launch(COUNTED);
    await site.agent.quiet();
    expect(site.read('ran')).toBe('node1\n');
    site.order({ kill: [adopted] });
    await site.heard(next, 'ended');
    expect(site.reports.map(({ launch, kind }) => `${launch} ${kind}`).join()).toBe(
      '1 started,1 event,1 ended,2 started,2 ended',
    );
  });

  test('racing its predecessor starts nothing twice', async () => {
    const site = await syncedSite();
    const zombie = site.agent;
    onTestFinished(() => zombie.stop());
    const launches = Array.from({ length: 40 }, () => site.define(COUNTED));
    site.order({ launches });
    site.start();
    await until(() => launches.every((launch) => site.of(launch.id, 'ended').length > 0));
    expect(site.read('ran').split('\n').slice(0, -1).sort()).toEqual(launches.map((launch) => launch.node).sort());
    expect(site.reports.filter((report) => 'failure' in report)).toEqual([]);
  });

  test('never starts again a try whose claim is gone', async () => {
    const site = new TestSite();
    const id = site.launch(`${COUNTED}; ${awaiting('go')}`);
    const wrapper = wrapperOf((await site.heard(id, 'started')).job);
    await site.agent.stop();
    site.put('go');
    await until(() => !isAlive(wrapper));
    rmSync(site.folder, { recursive: true });
    site.start();
    expect([(await site.heard(id, 'ended')).failure?.kind, site.read('ran')]).toEqual(['lost', 'node1\n']);
  });

  test("leaves another host's try open until it records its exit", async () => {
    const site = await syncedSite();
    const claim = `${MARK}claim\t1\t4000001\t4000001\tlocal\telsewhere\tboot\t4000000\t1\n`;
    const id = await plant(site, claim);
    await site.agent.quiet();
    expect([site.of(id, 'ended'), site.agent.trouble()]).toEqual([[], expect.stringContaining('it runs on elsewhere')]);
    writeFileSync(site.status(id), `${claim}${MARK}exit\t2\t0\n`);
    expect(await site.heard(id, 'ended')).toEqual({ launch: id, kind: 'ended', atUs: 2_000_000, exitCode: 0 });
  });

  test('takes back a claim that stays empty, at no cost of a try', async () => {
    const site = await syncedSite({ config: { graceMs: 50 } });
    await site.heard(await plant(site, ''), 'withdrawn');
    expect(site.has('ran')).toBe(false);
  });
});

describe('when a wrapper is killed', () => {
  test('its try is lost, but only once nothing of the command is left', async () => {
    const site = new TestSite();
    const id = site.launch(`sleep 300 & echo $!; hw event up; ${awaiting('go')}`);
    await site.heard(id, 'event');
    const wrapper = wrapperOf((await site.heard(id, 'started')).job);
    process.kill(wrapper, 'SIGKILL');
    await until(() => !isAlive(wrapper));
    await site.agent.quiet();
    expect(site.of(id, 'ended')).toEqual([]);
    site.put('go');
    expect([(await site.heard(id, 'ended')).failure?.kind, isAlive(Number(site.stdout(id)))]).toEqual(['lost', false]);
  });

  test('while idle, no try suffers', async () => {
    const site = new TestSite({ cores: 1 });
    const wrapper = Number((await site.run('echo $PPID')).stdout);
    process.kill(wrapper, 'SIGKILL');
    expect((await site.run('true')).failure).toBeUndefined();
  });
});

test('a spool folder that is removed under the agent is made again', async () => {
  const site = new TestSite({ cores: 1 });
  await site.run(COUNTED);
  rmSync(site.folder, { recursive: true });
  expect([(await site.run(COUNTED)).failure, site.read('ran')]).toEqual([undefined, 'node1\nnode2\n']);
});

test('a filesystem that does not answer delays tries and fails none', async () => {
  const site = await syncedSite();
  const running = site.launch(awaiting('go'));
  await site.heard(running, 'started');
  const outage = () => {
    throw Object.assign(new Error('EIO: i/o error'), { code: 'EIO' });
  };
  for (const call of ['read', 'stat', 'list', 'write', 'create'] as const)
    vi.spyOn(systemFiles, call).mockImplementation(outage);
  onTestFinished(() => void vi.restoreAllMocks());
  const [waiting, recalled] = [site.launch('true'), site.launch(COUNTED)];
  site.order({ withdraw: [recalled] });
  site.put('go');
  await until(() => readFileSync(site.status(running), 'utf8').includes('exit'));
  await site.agent.quiet();
  expect([site.reports.length, site.agent.trouble()]).toEqual([1, expect.stringContaining('EIO')]);

  vi.restoreAllMocks();
  await site.heard(recalled, 'withdrawn');
  for (const id of [running, waiting]) expect((await site.heard(id, 'ended')).failure).toBeUndefined();
});
