import { constants, fdatasyncSync, linkSync, mkdirSync, readFileSync, renameSync, statSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { TracePosition, Traces } from '../services/ports.ts';
import { replaceFile, viaDraft, withFile } from './durable.ts';
import type { Layout } from './layout.ts';
import { ifExists } from './missing.ts';

/**
 * A position's version is the trace's length. The trace is a function of the log, so every writer puts the same bytes at
 * the same offset, and a write that was cut short is simply made again.
 */
export function createFileTraces(layout: Layout): Traces {
  const positionPath = (runId: string, attempt: number) => join(dirname(layout.trace(runId, attempt)), '.position');

  return {
    async position(runId, attempt) {
      const text = ifExists(() => readFileSync(positionPath(runId, attempt), 'utf8'));
      const position: TracePosition | undefined = text ? JSON.parse(text) : undefined;
      const size = statSync(layout.trace(runId, attempt), { throwIfNoEntry: false })?.size ?? -1;
      return position && size >= Number(position.version) ? position : undefined;
    },
    async extend(runId, attempt, { text, sequence }, from) {
      const path = layout.trace(runId, attempt);
      const bytes = Buffer.from(text);
      const offset = Number(from?.version ?? 0);
      mkdirSync(dirname(path), { recursive: true });
      withFile(path, constants.O_WRONLY | constants.O_CREAT, (descriptor) => {
        for (let done = 0; done < bytes.length; )
          done += writeSync(descriptor, bytes, done, bytes.length - done, offset + done);
        fdatasyncSync(descriptor);
      });
      replaceFile(positionPath(runId, attempt), JSON.stringify({ sequence, version: String(offset + bytes.length) }));
      return 'written';
    },
    async publish(runId, attempt) {
      const [source, latest] = [layout.trace(runId, attempt), layout.trace(runId)];
      if (statSync(latest, { throwIfNoEntry: false })?.ino === statSync(source).ino) return;
      viaDraft(latest, (draft) => {
        linkSync(source, draft);
        renameSync(draft, latest);
      });
    },
  };
}
