import { readFileSync, rmSync } from 'node:fs';
import { type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { addressOf } from '../../bench/page/browser.ts';
import type { RunPulse } from '../../cli/pages/views.ts';
import type { Dag } from '../../shared/views/page/dag.ts';
import type { Grid } from '../../shared/views/page/grid.ts';
import type { Resources } from '../../shared/views/page/resources.ts';
import type { Timeline } from '../../shared/views/page/timeline.ts';
import { awaitFile, test, type Workspace } from '../support/workspace.ts';

async function serve(workspace: Workspace) {
  const server = workspace.headwater('ui');
  const address = new URL(await addressOf(server));

  /** Not `fetch`, which does not let `Host` be set. */
  async function ask(path: string, headers: Record<string, string> = {}, body?: unknown) {
    const response = await new Promise<IncomingMessage>((resolve, reject) =>
      request(new URL(path, address), { headers, method: body ? 'POST' : 'GET' }, resolve)
        .on('error', reject)
        .end(body ? JSON.stringify(body) : undefined),
    );
    return { status: response.statusCode, headers: response.headers, text: await text(response) };
  }
  const pathOf = (view: string, query = '') => `/api/runs/${workspace.id}${view}${address.search}&${query}`;
  const view = async <View>(name: string, query?: string): Promise<View> => {
    const answer = await ask(pathOf(name, query));
    expect(answer.status, answer.text).toBe(200);
    return JSON.parse(answer.text);
  };
  return { server, address, ask, pathOf, view };
}

test('only a request with the token, from the page itself, is answered', async ({ workspace }) => {
  workspace.workflow('tasks: { only: { run: "true" } }');
  await workspace.run();
  const { server, address, ask, pathOf } = await serve(workspace);
  const token = address.searchParams.get('token') ?? '';
  expect(address.hostname).toBe('127.0.0.1');
  expect(token).toMatch(/^[0-9a-f]{48}$/);
  expect(readFileSync(`/proc/${server.pid}/cmdline`, 'utf8')).not.toContain(token);

  const other = (await serve(workspace)).address.search;
  for (const path of ['/', '/page.js', '/api/runs', `/api/runs/${workspace.id}/trace.tsv`]) {
    for (const search of ['', '?token=', '?token=é', other]) expect((await ask(path + search)).status).toBe(401);
    const asked = path + address.search;
    expect((await ask(asked)).status).toBe(200);
    expect((await ask(asked, { host: 'localhost:9000', origin: 'http://localhost:9000' })).status).toBe(200);
    expect((await ask(asked, { host: `127.0.0.1.example.org:${address.port}` })).status).toBe(403);
    for (const origin of ['null', 'http://127.0.0.1:1', 'https://example.org']) {
      expect((await ask(asked, { origin })).status).toBe(403);
    }
  }
  const rerun = { control: { kind: 'rerun', nodes: ['only'] } };
  expect((await ask(`/api/runs/${workspace.id}/control`, {}, rerun)).status).toBe(401);
  expect((await ask(pathOf('/control'), { origin: 'http://127.0.0.1:1' }, rerun)).status).toBe(403);
  expect((await workspace.status()).attempt).toBe(1);

  const { headers } = await ask(`/${address.search}`);
  expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self'/);
  expect(headers).toMatchObject({ 'cache-control': 'no-store', 'referrer-policy': 'same-origin' });
  expect(headers['set-cookie']).toBeUndefined();
});

test('bad input is refused with its cause', async ({ workspace }) => {
  workspace.workflow('tasks: { only: { run: "true" } }');
  await workspace.run();
  const { address, ask, pathOf } = await serve(workspace);
  const refused = (status: number, cause: string) => ({ status, text: expect.stringContaining(cause) });
  expect(await ask(`/api/runs/absent${address.search}`)).toMatchObject(refused(404, 'there is no run "absent"'));
  expect(await ask(`/api/runs/..%2F..${address.search}`)).toMatchObject(refused(400, "cannot be a run's id"));
  expect(await ask(pathOf('/node', 'node=other'))).toMatchObject(refused(400, 'has no node "other"'));
  expect(await ask(pathOf('/output', 'launch=1&stream=..&offset=0&maxBytes=1'))).toMatchObject(refused(400, 'stream'));
  expect(await ask(pathOf('/control'), {}, { control: { kind: 'start' } })).toMatchObject(refused(400, 'kind'));

  for (const [words, cause] of [
    [['ui', '--port', address.port], 'cannot listen on port'],
    [['ui', 'absent'], 'there is no run'],
    [['report', workspace.id, '--attempt', '2'], 'has no attempt 2'],
    [['report', workspace.id, '-o', 'absent/report.html'], 'cannot write the report'],
  ] as const) {
    expect(await workspace.headwater(...words)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(cause) });
  }
});

test('the critical path follows the need that was met last, through signals and checkpoints', async ({ workspace }) => {
  workspace.workflow(`
    tasks:
      quick: { run: "true" }
      model: { run: 'hw event early; ${awaitFile('go')}; hw meter hour 3; ${awaitFile('posted')}' }
      opener: { needs: [quick, "model:early"], run: touch go }
      post: { needs: [quick, "model:hour >= 3"], run: touch posted }
      slow: { needs: [post], run: 'hw wait model opener' }
      gate: { needs: [slow, opener] }
      last: { needs: [gate, quick, post, "model:early"], run: "true" }`);
  await workspace.run('-j', '4');
  const { view } = await serve(workspace);

  const { rows, total, critical } = await view<Timeline>('/timeline', 'by=critical');
  expect(rows.map(({ name }) => name)).toEqual(['model', 'post', 'slow', 'last']);
  expect(critical.nodes).toBe(total);
  for (const { spans } of rows) expect(spans.map(({ kind }) => kind)).toEqual(['waiting', 'running']);
});

test('tasks that a run adds join its DAG and its critical path', async ({ workspace }) => {
  workspace.write('more.yaml', 'tasks: { added: { needs: [adder], run: "true" } }');
  workspace.workflow(`
    tasks:
      adder: { run: '${awaitFile('go')}; hw add more.yaml' }
      last: { needs: [adder], run: "true" }`);
  const running = workspace.run();
  await workspace.untilStatuses({ adder: 'running' });
  const { view } = await serve(workspace);
  const boxes = async () => (await view<Dag>('/dag')).boxes.map(({ task, counts }) => [task, counts]);
  const path = async () => (await view<Timeline>('/timeline', 'by=critical')).rows.map(({ name }) => name);
  expect(Object.fromEntries(await boxes())).toEqual({ adder: { running: 1 }, last: { pending: 1 } });
  expect(await path()).toEqual(['adder']);

  workspace.write('go');
  await running;
  expect(await view<RunPulse>('')).toMatchObject({ status: 'finished' });
  expect(Object.fromEntries(await boxes())).toEqual({ adder: { done: 1 }, added: { done: 1 }, last: { done: 1 } });
  expect(await path()).toEqual(['adder', 'added', 'last']);
});

test('the grid joins scatters by their key columns, and resources count every try', async ({ workspace }) => {
  workspace.write('lanes.csv', 'sample,lane\nA_1,1\nA_1,2\nB,1\n');
  workspace.workflow(`
    tables:
      lanes: { from: lanes.csv, key: [sample, lane] }
      samples: { from: lanes, key: sample }
    tasks:
      align: { each: lanes, retries: 1, memory: [1G, 2G], run: 'test "$HEADWATER_NODE$HEADWATER_TRY" != "align[B_1]1"' }
      merge: { each: samples, needs: [align], time: 1m, run: "true" }`);
  await workspace.run();
  const { view } = await serve(workspace);

  const grid = await view<Grid>('/grid');
  expect(grid).toMatchObject({ axis: 'sample', axes: ['sample', 'lane'], tasks: ['align', 'merge'], total: 2 });
  expect(grid.rows[0]).toMatchObject({
    key: 'A_1',
    cells: [
      { nodes: [{ id: 'align[A_1_1]' }, { id: 'align[A_1_2]' }] },
      { nodes: [{ id: 'merge[A_1]', status: 'done' }] },
    ],
  });
  expect(await view<Resources>('/resources')).toMatchObject({
    tries: 6,
    tasks: [
      { task: 'align', tries: 4, memoryMb: { asked: 2048 } },
      { task: 'merge', tries: 2, timeMs: { asked: 60_000 } },
    ],
  });
});

test('every earlier event can be shown, in any order, and an id used again shows its new run', async ({
  workspace,
}) => {
  workspace.workflow('tasks: { one: { run: test -e mended }, two: { needs: [one], run: "true" } }');
  await workspace.run();
  workspace.write('mended');
  await workspace.resume();
  const { view } = await serve(workspace);
  const now = await view<RunPulse>('');

  const forward: RunPulse[] = [];
  for (let at = 1; at <= now.eventCount; at++) forward.push(await view<RunPulse>('', `at=${at}`));
  for (const pulse of forward.toReversed()) expect(await view('', `at=${pulse.at}`)).toEqual(pulse);
  expect(forward.at(-1)).toMatchObject({ status: 'finished', counts: now.counts });
  expect(forward).toContainEqual(expect.objectContaining({ status: 'failed', counts: { failed: 1, skipped: 1 } }));

  const stepped = [];
  for (let pulse = forward[0]; pulse; pulse = forward[(pulse.moment?.next ?? 0) - 1]) {
    stepped.push(pulse.moment?.description.split(' ')[0]);
  }
  const rows = [...(await workspace.trace('--attempt', '1')), ...(await workspace.trace())];
  expect(stepped).toEqual(rows.map(({ event }) => event));

  rmSync(workspace.path('.headwater'), { recursive: true });
  await workspace.run();
  expect(await view<RunPulse>('')).toMatchObject({ attempt: 1, status: 'finished' });
  expect(await view<Resources>('/resources')).toMatchObject({ tries: 2 });
});
