import { createReadStream, readdirSync } from 'node:fs';
import { systemClock } from '../../shared/clock.ts';
import { Layout } from '../../shared/files/layout.ts';
import { holderOf } from '../../shared/files/lease.ts';
import { createLogReader } from '../../shared/files/log-reader.ts';
import { ifExists } from '../../shared/files/missing.ts';
import { createFileSnapshots } from '../../shared/files/snapshots.ts';
import { createFileTraces } from '../../shared/files/traces.ts';
import type { Reply, Request } from '../../shared/protocol/commands.ts';
import { hasEnded, type Summary } from '../../shared/run/events.ts';
import type { Backend } from '../../shared/services/backend.ts';

export function openEmbeddedBackend(root: string): Backend {
  const layout = new Layout(root);
  const log = createLogReader(layout);
  const snapshots = createFileSnapshots(layout);

  async function preview(runId: string, request: Request): Promise<Reply> {
    const [{ decide }, { catchUp, fromSnapshot }] = await Promise.all([
      import('../../shared/run/decide.ts'),
      import('../../shared/services/load.ts'),
    ]);
    const state = await catchUp(log, runId, await fromSnapshot({ log, snapshots }, runId));
    return decide(state, runId, { kind: 'request', request }, systemClock.nowUs()).reply as Reply;
  }

  /** One run's damaged log must not hide the others. */
  async function summaryOf(runId: string): Promise<Summary[]> {
    try {
      const last = await log.last(runId);
      return last ? [last.summary] : [];
    } catch (error) {
      process.stderr.write(`${(error as Error).message}\n`);
      return [];
    }
  }

  return {
    log,
    snapshots,
    pollMs: 50,
    async list() {
      const entries = ifExists(() => readdirSync(layout.runs, { withFileTypes: true })) ?? [];
      const summaries = await Promise.all(
        entries.filter((entry) => entry.isDirectory()).map(({ name }) => summaryOf(name)),
      );
      return summaries.flat().sort((one, other) => other.startedUs - one.startedUs);
    },
    sites: async () => [],
    async isInterrupted(runId) {
      // The owner first: one that ends the run between the two looks has then left a log that says so.
      if (holderOf(layout.part(runId, 'owner'))) return false;
      const last = await log.last(runId);
      return last !== undefined && !hasEnded(last.summary.status);
    },
    async send(runId, request) {
      if (request.dryRun) return preview(runId, request);
      return (await import('./send.ts')).sendToOwner(layout, runId, request);
    },
    async ask(_site, question) {
      return (await import('../../agent/answer.ts')).answerQuestion(question, { root, spool: layout.spool });
    },
    async storedTrace(runId, attempt) {
      const position = await createFileTraces(layout)
        .position(runId, attempt)
        .catch(() => undefined);
      if (!position || position.sequence !== (await log.last(runId))?.sequence) return undefined;
      return createReadStream(layout.trace(runId, attempt), { end: Number(position.version) - 1 });
    },
    traceLocation: (runId, attempt) => layout.trace(runId, attempt),
  };
}
