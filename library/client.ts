import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { openEmbeddedBackend } from '../cli/embedded/backend.ts';
import { operate } from '../cli/runs/operate.ts';
import { prepareStart } from '../cli/runs/start.ts';
import { followWhileServed, traceRows, traceText } from '../cli/views/trace.ts';
import type { ExecutorName } from '../shared/protocol/orders.ts';
import { Refusal } from '../shared/refusal.ts';
import type { Backend } from '../shared/services/backend.ts';
import { loadRun } from '../shared/services/load.ts';
import { submit } from '../shared/services/submit.ts';
import type { TraceRow } from '../shared/trace/schema.ts';
import { cursorsOf, entriesOf, nodesOf, type OutputChoice } from '../shared/views/logs.ts';
import { readOutput } from '../shared/views/output.ts';
import { type StatusView, statusOf } from '../shared/views/status.ts';
import { surroundingsOf } from '../shared/views/surroundings.ts';

export type { Problem } from '../shared/refusal.ts';
export type { NodeView } from '../shared/views/status.ts';
export type { StatusView, TraceRow };
export { Refusal };

/** A deployment, reached through the standard AWS settings, or the folder that holds `.headwater/`. */
export type Place = { stack: string } | { folder: string };

/** As the flags of `headwater run`. Relative paths start from the current folder. */
export interface StartOptions {
  id?: string;
  params?: Record<string, string | number | boolean>;
  site?: string;
  executor?: ExecutorName;
  keepGoing?: boolean;
  cores?: number;
  config?: string;
}

export interface TryOutput {
  node: string;
  try: number;
  stdout: string;
  stderr: string;
}

/** Each method throws a `Refusal` for bad input, such as an unknown run. */
export interface Client {
  /** Starts a workflow file, or a pushed workflow by its name, and gives the run's id. The run outlives this process. */
  start(workflow: string, options?: StartOptions): Promise<string>;
  status(run: string): Promise<StatusView>;
  /** The latest attempt's trace rows, from its first, as they come. It throws if an embedded run is interrupted. */
  watch(run: string): AsyncIterable<TraceRow>;
  /** The status once the latest attempt has ended, in whatever way. */
  wait(run: string): Promise<StatusView>;
  /** The tab-separated trace of that attempt, or of the latest. */
  trace(run: string, attempt?: number): Promise<string>;
  /** What the latest try of each node has printed so far. `nodes` is a node, a task or a glob. */
  logs(run: string, nodes: string): Promise<TryOutput[]>;
  cancel(run: string, reason?: string): Promise<void>;
}

export async function openClient(place: Place): Promise<Client> {
  const where = 'stack' in place ? { stack: place.stack, folder: '.' } : { folder: resolve(place.folder) };
  const backend =
    where.stack === undefined
      ? openEmbeddedBackend(where.folder)
      : await (await import('../cli/cloud/backend.ts')).openDeployedBackend(where.stack);

  async function status(run: string): Promise<StatusView> {
    const state = await loadRun(backend, run);
    return statusOf(state, await surroundingsOf(backend, state.facts));
  }
  async function* watch(run: string): AsyncIterable<TraceRow> {
    for await (const rows of await traceRows(backend, run, { follow: true })) yield* rows;
  }
  return {
    status,
    watch,
    async start(workflow, { params = {}, ...flags } = {}) {
      const param = Object.fromEntries(Object.entries(params).map(([name, value]) => [name, String(value)]));
      const { runId, request, locating } = await prepareStart(workflow, { ...flags, param }, where);
      await locating(() => submit(backend, runId, request));
      return runId;
    },
    async wait(run) {
      for await (const _ of followWhileServed(backend, run, (await backend.log.last(run))?.sequence ?? 0));
      return status(run);
    },
    trace: async (run, attempt) => text(await traceText(backend, run, attempt)),
    logs: (run, nodes) => outputsOf(backend, run, nodes),
    cancel: async (run, reason) => void (await operate(backend, run, { kind: 'cancel' }, reason)),
  };
}

async function outputsOf(backend: Backend, run: string, selector: string): Promise<TryOutput[]> {
  const state = await loadRun(backend, run);
  const choice: OutputChoice = { selector, streams: ['stdout', 'stderr'] };
  const nodes = nodesOf(state, choice);
  const started = new Map((await entriesOf(backend, run, nodes, choice)).map((entry) => [entry.launch.node, entry]));
  const tries = nodes.flatMap(({ planned, progress }) => progress.open ?? started.get(planned.id) ?? []);
  const read = new Map(tries.map((entry) => [entry, { stdout: [] as Buffer[], stderr: [] as Buffer[] }]));
  const cursors = tries.flatMap((entry) => cursorsOf(entry, choice));
  const { site, run: ref } = state.facts;
  for await (const { cursor, base64 } of readOutput(backend, { site, uid: ref.uid }, cursors)) {
    read.get(cursor.entry)?.[cursor.stream].push(Buffer.from(base64, 'base64'));
  }
  return Array.from(read, ([{ launch }, { stdout, stderr }]) => ({
    node: launch.node,
    try: launch.try,
    stdout: Buffer.concat(stdout).toString(),
    stderr: Buffer.concat(stderr).toString(),
  }));
}
