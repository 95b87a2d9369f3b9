import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { Layout } from '../../shared/files/layout.ts';
import { createLogReader } from '../../shared/files/log-reader.ts';
import { ownLog } from '../../shared/files/owned-log.ts';
import { loadRun } from '../../shared/services/load.ts';
import { available } from '../support/requires.ts';
import { eventually, test, type Workspace } from '../support/workspace.ts';
import { expectSoundLedger, expectTraceOfLog, writeLedgeredWorkflow } from './ledger.ts';

describe.concurrent('a log', () => {
  test('that is cut at any byte of its last commit is the log before that commit, and can go on', async ({
    workspace,
  }) => {
    const { log, bytes, lastStart } = await finishedRun(workspace);
    const { id } = workspace;
    const layout = new Layout(workspace.folder);
    const whole = JSON.parse(bytes.subarray(lastStart).toString()).data;
    const lease = { number: 2, isHeld: () => true, release: () => {} };

    for (let length = lastStart; length < bytes.length; length++) {
      writeFileSync(log, bytes.subarray(0, length));
      expect((await loadRun({ log: createLogReader(layout) }, id)).facts.sequence).toBe(whole.sequence - 1);
      const successor = ownLog(layout, id, lease);
      await successor.append(whole);
      successor.close();
      expect((await loadRun({ log: createLogReader(layout) }, id)).facts.status).toBe('finished');
      rmSync(log.replace(/1\.jsonl$/, '2.jsonl'));
    }
  });

  test('that was cut is resumed from the status files, with nothing run again', async ({ workspace }) => {
    const { log, bytes, lastStart } = await finishedRun(workspace);
    const home = workspace.path('.headwater');
    // The trace is written after the log, so it would not have had these rows.
    rmSync(`${home}/runs/${workspace.id}/attempts`, { recursive: true });
    cpSync(home, `${home}-kept`, { recursive: true });

    for (const length of [lastStart + 1, bytes.length - 1]) {
      rmSync(home, { recursive: true });
      cpSync(`${home}-kept`, home, { recursive: true });
      writeFileSync(log, bytes.subarray(0, length));
      await workspace.output('resume', workspace.id);
      expect(await workspace.status()).toMatchObject({ status: 'finished', attempt: 1 });
      expectSoundLedger(workspace, 1);
      await expectTraceOfLog(workspace);
    }
  });

  test('with any byte of a middle commit changed is reported, never skipped', async ({ workspace }) => {
    const { log, bytes, lastStart } = await finishedRun(workspace);
    const start = bytes.lastIndexOf('\n', bytes.lastIndexOf('\n', lastStart - 2) - 1) + 1;
    const end = bytes.indexOf('\n', start);
    const read = () => loadRun({ log: createLogReader(new Layout(workspace.folder)) }, workspace.id);

    // What comes before the checksum is the same in every line, and says nothing.
    for (let offset = start + '{"crc":"'.length; offset <= end; offset++) {
      writeFileSync(log, bytes.with(offset, (bytes[offset] as number) ^ 1));
      await expect(read()).rejects.toThrow(`${log} is damaged at byte ${start}`);
    }
    const { exitCode, stderr } = await workspace.resume();
    expect([exitCode === 0, stderr]).toEqual([false, expect.stringContaining(`is damaged at byte ${start}`)]);
    expectSoundLedger(workspace, 1);

    writeFileSync(log, Buffer.concat([bytes.subarray(0, start), bytes.subarray(end + 1)]));
    await expect(read()).rejects.toThrow(/commit \d+ is where \d+ should be/);
  });
});

test.concurrent('a trace that cannot be written fails nothing, and is made up for later', async ({ workspace }) => {
  writeLedgeredWorkflow(workspace, 2);
  const obstacle = workspace.write(`.headwater/runs/${workspace.id}/attempts`);

  const { exitCode, stderr } = await workspace.run();
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining('Cannot write the trace')]);
  expect((await workspace.trace()).at(-1)).toMatchObject({ event: 'run.end', status: 'finished' });

  rmSync(obstacle);
  await workspace.output('resume', workspace.id);
  await expectTraceOfLog(workspace);
  expectSoundLedger(workspace, 2);
});

test.concurrent('a disk that fills up stops the run, and changes no result', async ({ workspace, skip }) => {
  const home = workspace.path('.headwater');
  mkdirSync(home);
  skip(
    !available('the right to mount', spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=4m', 'tmpfs', home]).status === 0),
  );
  try {
    writeLedgeredWorkflow(workspace, 10);
    // A task fills it, since the run could be over before this process had its turn.
    const fill = `[[ $HEADWATER_NODE != 'first[3]' ]] || head -c 5M /dev/zero >'${home}/filler' 2>&- || true`;
    workspace.write('work.sh', `${fill}\n${workspace.read('work.sh')}`);
    const run = workspace.run('-j', '2');
    let said = '';
    run.stderr.on('data', (chunk) => {
      said += chunk;
    });
    await eventually(() => expect(said).toMatch(/ENOSPC|no space/i));
    rmSync(`${home}/filler`);
    await run;

    await workspace.output('resume', workspace.id);
    expectSoundLedger(workspace, 10);
    await expectTraceOfLog(workspace);
  } finally {
    spawnSync('umount', ['--lazy', home]);
  }
});

async function finishedRun(workspace: Workspace) {
  writeLedgeredWorkflow(workspace, 1);
  const { exitCode, all } = await workspace.run();
  expect(exitCode, all).toBe(0);
  const log = workspace.path(`.headwater/runs/${workspace.id}/log/1.jsonl`);
  const bytes = readFileSync(log);
  return { log, bytes, lastStart: bytes.lastIndexOf('\n', -2) + 1 };
}
