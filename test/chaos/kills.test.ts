import { describe, expect, test } from 'vitest';
import { Random } from '../simulator/world/random.ts';
import { deployment } from '../support/modes.ts';
import { available } from '../support/requires.ts';
import { Workspace, withWorkspace } from '../support/workspace.ts';
import { type Child, Killer } from './killer.ts';
import { expectSoundLedger, expectTraceOfLog, LEDGER, writeLedgeredWorkflow } from './ledger.ts';

// `npm run soak` sets these. A seed fixes the choices, but not how the processes are scheduled.
const KILLS = Number(process.env.HEADWATER_TEST_KILLS ?? 20);
const SEED = Number(process.env.HEADWATER_TEST_SEED ?? 1);

const AGENT_SHARE = 0.2;
const WIDTH = Math.min(25, Math.ceil(KILLS / 3));
const timeout = 180_000 + KILLS * 20_000;

test('kill -9 of embedded processes, racing resumes and launchers repeats and loses nothing', { timeout }, () =>
  killInRounds('embedded processes', KILLS * (1 - AGENT_SHARE), async (workspace, killer, random) => {
    let hasBegun = false;
    const carryOn = () => (hasBegun ? workspace.resume() : workspace.run('-j', '3'));
    while (!hasLastEnded(workspace)) {
      const children: Child[] = hasBegun && random.chance(0.25) ? [carryOn(), carryOn()] : [carryOn()];
      await killer.strike(children);
      const outcomes = await Promise.all(children);
      // Of two resumes one is refused, and so is a second `run` of an id that was taken before the kill.
      const failures = outcomes.filter(({ exitCode }) => exitCode === 1 || (exitCode === 2 && hasBegun));
      expect(failures.length, failures[0]?.all).toBeLessThan(children.length);
      hasBegun ||= workspace.exists(LEDGER) || outcomes[0]?.exitCode === 2;
    }
    await workspace.output('resume', workspace.id);
    await expectTraceOfLog(workspace);
  }),
);

describe.runIf(available('the AWS emulator', deployment !== undefined))('deployed', () => {
  const site = deployment?.sites[Number(process.env.VITEST_POOL_ID) - 1] ?? '';

  test('kill -9 of the agent and its launchers repeats and loses nothing', { timeout }, () =>
    killInRounds('agents', KILLS * AGENT_SHARE, async (workspace, killer) => {
      workspace.env = { ...deployment?.env, HEADWATER_STACK: deployment?.stack ?? '' };
      const serve = () => workspace.headwater('agent', '--site', site, '-j', '3');
      const run = workspace.run('--site', site);
      while (!hasLastEnded(workspace)) await killer.strike([serve()], () => hasLastEnded(workspace));
      const agent = serve();
      const { exitCode, all } = await run;
      agent.kill('SIGTERM');
      await agent;
      expect(exitCode, all).toBe(0);
    }),
  );
});

/** Each round is a new run, which is killed again and again until its last command has ended. */
async function killInRounds(
  victims: string,
  wanted: number,
  play: (workspace: Workspace, killer: Killer, random: Random) => Promise<void>,
): Promise<void> {
  const total = { process: 0, launcher: 0, rounds: 0 };
  for (; total.process + total.launcher < wanted; total.rounds++) {
    const seed = SEED + total.rounds;
    const random = new Random(seed);
    const workspace = new Workspace();
    // With no launcher killed, each node must run exactly once.
    const killer = new Killer(workspace, random, seed % 3 !== 0);
    await withWorkspace(workspace, {}, async () => {
      try {
        writeLedgeredWorkflow(workspace, WIDTH);
        await play(workspace, killer, random);
        expectSoundLedger(workspace, WIDTH, killer.kills.launcher);
      } catch (cause) {
        await workspace.endProcesses();
        throw new Error(`The round with seed ${seed} failed. Its files are in ${workspace.folder}.`, { cause });
      }
    });
    total.process += killer.kills.process;
    total.launcher += killer.kills.launcher;
  }
  console.log(`Killed ${total.process} ${victims} and ${total.launcher} launchers in ${total.rounds} runs.`);
}

function hasLastEnded(workspace: Workspace): boolean {
  return workspace.lines(LEDGER).some((line) => line.startsWith('end last '));
}
