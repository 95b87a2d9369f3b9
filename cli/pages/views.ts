import { Readable } from 'node:stream';
import { type Context, Hono } from 'hono';
import { systemClock } from '../../shared/clock.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { RunNode, RunState } from '../../shared/run/state.ts';
import type { Backend } from '../../shared/services/backend.ts';
import { dagOf } from '../../shared/views/page/dag.ts';
import { gridOf } from '../../shared/views/page/grid.ts';
import { detailOf, viewTry } from '../../shared/views/page/node.ts';
import { nodeRowsOf } from '../../shared/views/page/nodes.ts';
import { type Overview, overviewOf } from '../../shared/views/page/overview.ts';
import type { Moment } from '../../shared/views/page/replay.ts';
import { resourcesOf } from '../../shared/views/page/resources.ts';
import { runListOf } from '../../shared/views/page/runs.ts';
import { createStory, type Told } from '../../shared/views/page/story.ts';
import { timelineOf } from '../../shared/views/page/timeline.ts';
import { surroundingsOf } from '../../shared/views/surroundings.ts';
import { traceText } from '../views/trace.ts';
import { type Asked, outputQuery, query } from './queries.ts';
import { createWatcher } from './watched-run.ts';

/** What the page polls. All its other views of the run are asked for again when `at` changes. */
export interface RunPulse extends Overview {
  /** The number of events that it shows, and the number that the log has. */
  at: number;
  eventCount: number;
  /** Only when it shows the past. */
  moment?: Moment;
  pollMs: number;
}

const MIN_POLL_MS = 400;

export function viewRoutes(backend: Backend): Hono {
  const watch = createWatcher(backend);

  /**
   * Answers with a view of the run, now or `at` an earlier event. Requests share the states, which move, so nothing
   * is awaited between finding one and viewing it.
   */
  function view<View>(needs: 'state' | 'story', viewOf: (scene: Scene, asked: Asked) => View) {
    return async (context: Context) => {
      const asked = query.parse(context.req.query());
      const run = watch(context.req.param('run') ?? '');
      const archive = asked.at || needs === 'story' ? await run.archive() : undefined;
      const state = await run.state();
      const past = asked.at ? archive?.replay.seek(asked.at) : undefined;
      const nowUs = past?.moment.timeUs ?? systemClock.nowUs();
      return context.json(viewOf({ state, story: archive?.story ?? createStory(), ...past, nowUs }, asked));
    };
  }

  return new Hono()
    .get('/runs', async (context) => {
      const asked = query.parse(context.req.query());
      return context.json(await runListOf(backend, asked.search, asked));
    })
    .get('/runs/:run', async (context) => {
      const { at } = query.parse(context.req.query());
      const run = watch(context.req.param('run'));
      const latest = await run.latest();
      const past = at ? (await run.archive()).replay.seek(at) : undefined;
      const { state = latest, moment } = past ?? {};
      const surroundings = moment ? { nowUs: moment.timeUs } : await surroundingsOf(backend, latest.facts);
      return context.json<RunPulse>({
        ...overviewOf(state, surroundings),
        at: state.facts.eventCount,
        eventCount: latest.facts.eventCount,
        moment,
        pollMs: Math.max(backend.pollMs, MIN_POLL_MS),
      });
    })
    .get(
      '/runs/:run/dag',
      view('state', ({ state }) => dagOf(state)),
    )
    .get(
      '/runs/:run/nodes',
      view('state', ({ state }, asked) => nodeRowsOf(state, asked, asked)),
    )
    .get(
      '/runs/:run/grid',
      view('state', ({ state }, asked) => gridOf(state, asked, asked)),
    )
    .get(
      '/runs/:run/node',
      view('state', ({ state, nowUs }, { node }) => detailOf(state, findNode(state, node), { nowUs })),
    )
    .get(
      '/runs/:run/tries',
      view('story', ({ story, nowUs }, { node }) =>
        (story.tries.get(node) ?? []).map((entry) => viewTry(entry, nowUs)),
      ),
    )
    .get(
      '/runs/:run/timeline',
      view('story', (scene, asked) => timelineOf(scene, asked, asked, scene.nowUs)),
    )
    .get(
      '/runs/:run/resources',
      view('story', (scene) => resourcesOf(scene, scene.nowUs)),
    )
    .get('/runs/:run/output', async (context) => {
      const read = outputQuery.parse(context.req.query());
      const { site, run } = (await watch(context.req.param('run')).state()).facts;
      const [chunk] = await backend.ask(site, { kind: 'output', uid: run.uid, reads: [read] });
      return context.json(chunk);
    })
    .get('/runs/:run/trace.tsv', async (context) => {
      const chunks = await traceText(backend, context.req.param('run'), query.parse(context.req.query()).attempt);
      context.header('Content-Type', 'text/tab-separated-values; charset=utf-8');
      context.header('Content-Disposition', 'attachment');
      return context.body(Readable.toWeb(Readable.from(chunks, { objectMode: false })) as ReadableStream);
    });
}

type Scene = Told & { nowUs: number };

function findNode({ net, facts }: RunState, id: string): RunNode {
  const node = net.nodes.get(id);
  if (node) return node;
  throw new Refusal({ cause: `run "${facts.run.id}" has no node "${id}" at this point`, remedy: 'Choose another.' });
}
