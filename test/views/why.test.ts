import { expect } from 'vitest';
import { openEmbeddedBackend } from '../../cli/embedded/backend.ts';
import { nodeOf } from '../../shared/run/net/relatives.ts';
import { loadRun } from '../../shared/services/load.ts';
import type { Surroundings } from '../../shared/views/site.ts';
import { explain, renderExplanation } from '../../shared/views/why.ts';
import { awaitFile, eventually, test, type Workspace } from '../support/workspace.ts';

async function why(workspace: Workspace, id: string, surroundings: Surroundings = { nowUs: 0 }): Promise<string> {
  const state = await loadRun(openEmbeddedBackend(workspace.folder), workspace.id);
  return renderExplanation(explain(state, nodeOf(state.net, { id }), surroundings)).join('\n');
}

test.concurrent('why names each thing that a node can wait for', async ({ workspace }) => {
  workspace.write('more.yaml', 'tasks: { added: { needs: [{ file: late.txt }] } }');
  workspace.workflow(`
    limits: { database: 1 }
    tables: { parts: { from: "{{ tasks.model.outputs.LIST }}", key: part } }
    tasks:
      model: { limit: database, outputs: { LIST: parts.csv }, run: 'hw meter hour 3; hw event raedy; ${awaitFile('end')}' }
      load: { limit: database, needs: ["model:started"], run: "true" }
      plot: { needs: ["model:ready"] }
      post: { each: [6, 12], needs: ["model:hour >= {{ key }}"] }
      maps: { needs: [post] }
      either: { needs: [{ any: [{ at: "2200-01-01T00:00:00Z" }, { file: obs.bufr }] }] }
      scatter: { each: parts, run: "true" }
      flaky: { retries: 1, retry_wait: 1h, run: echo busy >&2; exit 1 }
      adder: { run: hw add more.yaml }
      afterAdder: { needs: [adder] }
      waiter: { run: hw wait plot }
      afterWaiter: { needs: [waiter] }
      huge: { cpus: 8, needs: ["model:started"], run: "true" }
  `);
  const run = workspace.run('-j', '8');
  await workspace.untilStatuses({ model: 'running' });
  const expectWhy = (id: string, text: string) =>
    eventually(async () => expect(await why(workspace, id)).toContain(text));

  await expectWhy('plot', 'model is running, and has not set the event ready. It has set: raedy.');
  await expectWhy('maps', 'Root cause:\n  model is running, and its meter hour is at 3, short of 6.');
  await expectWhy(
    'load',
    'load waits for a place in the limit database.\n  The limit database has 1 place, taken by model.',
  );
  await expectWhy('either', 'The time 2200-01-01T00:00:00Z has not come.\n  The file obs.bufr has not appeared.');
  await expectWhy('scatter', 'and then for its table parts');
  await expectWhy('flaky', '.\n  Its last try failed: exit code 1.\n    | busy');
  await expectWhy('flaky', 'flaky will be tried again at ');
  await expectWhy('afterAdder', 'The file late.txt has not appeared.\n    Reached through adder, added.');
  await expectWhy('afterWaiter', 'It has set: raedy.\n    Reached through waiter, plot.');
  await expectWhy('huge', 'huge is ready, and waits for site local to start it');

  await workspace.output('hold', workspace.id, 'post[6]', '--reason', 'disk full');
  await expectWhy('maps', '2 root causes:\n  post[6] is held.');
  await expectWhy('maps', '(disk full) holds it');
  const health = { site: 'local', host: 'login1', executor: 'sge', heardUs: 0 };
  expect(await why(workspace, 'huge', { nowUs: 600e6, health })).toContain('agent on login1 (sge), silent for 10m 00s');

  await workspace.output('cancel', workspace.id);
  await run;
});

test.concurrent('why reaches the root of a very long chain', async ({ workspace }) => {
  const links = Array.from({ length: 20_000 }, (_, index) => `  t${index + 1}: { needs: [t${index}] }`);
  workspace.workflow(`tasks:\n  t0: { run: exit 1 }\n${links.join('\n')}`);
  await workspace.run();

  expect(await why(workspace, 't20000')).toContain(
    't0 failed on try 1: exit code 1.\n    Reached through t19999, t19998, t19997, t19996, t19995, t19994 and 19,993 more.',
  );
});

test.concurrent('a run whose process was killed is called interrupted, and is not followed for ever', async ({
  workspace,
}) => {
  workspace.workflow(`tasks: { a: { run: '${awaitFile('end')}' } }`);
  const run = workspace.run();
  await workspace.untilStatuses({ a: 'running' });
  run.kill('SIGKILL');
  await run;

  const remedy = `headwater resume ${workspace.id}`;
  expect(await workspace.output('ls')).toMatch(/ interrupted /);
  expect(await workspace.status()).toMatchObject({ status: 'running', interrupted: true });
  expect(await workspace.output('why', workspace.id, 'a')).toContain(remedy);
  for (const command of ['trace', 'logs']) {
    expect(await workspace.headwater(command, workspace.id, '--follow')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(remedy),
    });
  }
  workspace.write('end');
  await workspace.resume();
});
