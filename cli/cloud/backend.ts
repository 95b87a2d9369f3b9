import { randomUUID } from 'node:crypto';
import { GetObjectCommand } from '@aws-sdk/client-s3';
import { type Bucket, expand, getBytes } from '../../shared/aws/bucket.ts';
import { type SiteAnswer, timeoutSeconds } from '../../shared/aws/calls.ts';
import { chooseSite, sitesOf } from '../../shared/aws/deployment.ts';
import { describeError, unlessStatus } from '../../shared/aws/errors.ts';
import { folders } from '../../shared/aws/names.ts';
import { dynamoIndex, heartbeats } from '../../shared/aws/run-index.ts';
import { s3Snapshots } from '../../shared/aws/snapshots.ts';
import { coverageOf, s3Traces, traceKey } from '../../shared/aws/traces.ts';
import { sleep, systemClock } from '../../shared/clock.ts';
import type { Question, Response } from '../../shared/protocol/questions.ts';
import { Refusal } from '../../shared/refusal.ts';
import { hasEnded, type Summary } from '../../shared/run/events.ts';
import { checkRunId } from '../../shared/run-id.ts';
import type { Backend } from '../../shared/services/backend.ts';
import { type Connection, connect } from './connect.ts';
import { invoker } from './invoke.ts';

const ANSWER_DEADLINE_MS = 45_000;

export async function openDeployedBackend(stack: string): Promise<Backend> {
  const connection = await connect(stack);
  const { deployment, bucket, log, indexTable } = connection;
  const control = invoker(bucket, deployment.ControlFunction, timeoutSeconds.control);
  const logs = invoker(bucket, deployment.LogsFunction, timeoutSeconds.logs);
  return {
    log,
    snapshots: s3Snapshots(bucket),
    pollMs: 250,
    list: () => listRuns(connection),
    sites: async () => (await heartbeats(indexTable).all()).filter(({ site }) => sitesOf(deployment).includes(site)),
    onOutage: (error) =>
      console.error(`Cannot read the run's log: ${describeError(error)}. The run goes on. Trying again.`),
    isInterrupted: async () => false,
    async send(runId, request) {
      // The function would refuse these too, but only as an error of its own.
      checkRunId(runId);
      if (request.command.kind === 'start') chooseSite(deployment, request.command.site);
      return control({ kind: 'request', runId, request });
    },
    async ask<Asked extends Question>(name: string, question: Asked) {
      const [site, id] = [chooseSite(deployment, name), randomUUID()];
      await (question.kind === 'output' ? logs : control)({ kind: 'question', site, id, question });
      return (await awaitAnswer(bucket, site, id)) as Response<Asked>;
    },
    storedTrace: (runId, attempt) => readTrace(connection, runId, attempt),
    traceLocation: (runId, attempt) => `s3://${bucket.name}/${traceKey(runId, attempt)}`,
  };
}

/** The index can be a sweep behind, so an active run's summary comes from its log. */
async function listRuns({ indexTable, log }: Connection): Promise<Summary[]> {
  const index = dynamoIndex(indexTable);
  const active = await index.active();
  // A run whose log cannot be read must not hide the others.
  const latest = await Promise.allSettled(active.map(({ runId }) => log.last(runId)));
  const current = latest.flatMap((last) => (last.status === 'fulfilled' && last.value ? [last.value.summary] : []));
  const byId = new Map([...(await index.summaries()), ...current].map((summary) => [summary.run.id, summary]));
  return [...byId.values()].sort((first, second) => second.startedUs - first.startedUs);
}

async function awaitAnswer(bucket: Bucket, site: string, id: string): Promise<Response> {
  const startMs = systemClock.elapsedMs();
  for (let waitedMs = 0; waitedMs < ANSWER_DEADLINE_MS; waitedMs = systemClock.elapsedMs() - startMs) {
    await sleep(systemClock, 50 + waitedMs / 10);
    const bytes = await getBytes(bucket, folders.site(site, 'answers') + id);
    if (!bytes) continue;
    const answer = expand(bytes) as SiteAnswer;
    if ('response' in answer) return answer.response;
    throw new Refusal({ cause: `the agent of ${site} could not answer: ${answer.fault}`, remedy: 'Try again.' });
  }
  throw new Refusal({
    cause: `the agent of ${site} did not answer within ${ANSWER_DEADLINE_MS / 1000} s`,
    remedy: `Start it there with "headwater agent --site ${site}". "headwater ls" says when it was last heard.`,
  });
}

/** A live attempt's trace may lag. An ended one's is given only once it is whole. */
async function readTrace({ bucket, log }: Connection, runId: string, attempt: number) {
  const last = await log.last(runId);
  const isLatest = attempt === last?.summary.attempt;
  // Attempts are written in order, so an earlier one is whole once the next is there.
  if (!isLatest && !(await s3Traces(bucket).position(runId, attempt + 1))) return undefined;
  const get = new GetObjectCommand({ Bucket: bucket.name, Key: traceKey(runId, isLatest ? undefined : attempt) });
  const object = await unlessStatus([404], bucket.s3.send(get));
  if (!object) return undefined;
  const covered = coverageOf(object);
  const isShort = isLatest && hasEnded(last.summary.status) && covered.sequence < last.sequence;
  if (covered.attempt === attempt && !isShort) return object.Body as AsyncIterable<Uint8Array>;
  await object.Body?.transformToWebStream().cancel();
}
