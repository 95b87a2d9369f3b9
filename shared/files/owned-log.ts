import { closeSync, fdatasyncSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { type Commit, FORMAT } from '../run/events.ts';
import type { EventLog } from '../services/ports.ts';
import { flushPath, replaceFile } from './durable.ts';
import type { Layout } from './layout.ts';
import type { Lease } from './lease.ts';
import { createLogReader } from './log-reader.ts';
import { encodeLine, type Header, lastLine, type Segment, segmentPath, segmentsOf } from './segments.ts';

export interface OwnedLog extends EventLog {
  close(): void;
}

/**
 * One run's log, for the holder of its lease. The lease was taken before the log is measured here, and the owner before
 * checks the lease after each fsync. So whatever that one acted on is counted, and whatever is not, it never acts on.
 */
export function ownLog(layout: Layout, runId: string, lease: Lease): OwnedLog {
  const folder = layout.part(runId, 'log');
  const segments = segmentsOf(folder);
  const previous = segments.at(-1);
  if (previous) seal(previous);
  const reader = createLogReader(layout, () => segments);
  let open: { descriptor: number; segment: Required<Segment> } | undefined;
  let last: Commit | undefined;
  /** Appended since the last read, so that the compactor need not parse what was only just written. */
  let unread: Commit[] = [];
  let failure: Error | undefined;

  function openSegment() {
    const path = segmentPath(folder, lease.number);
    const header: Header = {
      format: FORMAT,
      previous: previous && { segment: previous.number, length: previous.end ?? 0 },
    };
    const line = encodeLine(header);
    // The owner before may have died between a write and its fsync.
    if (previous) flushPath(previous.path);
    else makeFolder(layout, runId);
    replaceFile(path, line, { flush: true });
    const segment = { number: lease.number, path, start: line.length, end: line.length };
    segments.push(segment);
    return { descriptor: openSync(path, 'a'), segment };
  }

  function write(commit: Commit): void {
    const line = encodeLine(commit);
    if (!open && !lease.isHeld()) throw new Error('another process has taken the run over');
    open ??= openSegment();
    writeFileSync(open.descriptor, line);
    fdatasyncSync(open.descriptor);
    if (!lease.isHeld()) throw new Error('another process has taken the run over');
    open.segment.end += line.length;
  }

  return {
    async append(commit) {
      // After a failed write or fsync, nothing is known of the file's end. The next owner measures it afresh.
      if (failure) throw failure;
      try {
        write(commit);
      } catch (cause) {
        const remedy = `Jobs that have started go on. "headwater resume ${runId}" carries the run on.`;
        failure = new Error(`Cannot write the log in ${folder}: ${(cause as Error).message}.\n  ${remedy}`, { cause });
        throw failure;
      }
      last = commit;
      unread.push(commit);
      return 'appended';
    },
    async *read(id, after) {
      const commits = unread;
      unread = [];
      if (commits[0]?.sequence === after + 1) yield commits;
      else yield* reader.read(id, after);
    },
    last: async (id) => last ?? reader.last(id),
    close() {
      if (open) closeSync(open.descriptor);
      failure ??= new Error(`The log of run "${runId}" has been closed.`);
    },
  };
}

/** A last line that was cut short was never acted on, and does not count. */
function seal(segment: Segment): void {
  const last = lastLine(segment);
  segment.end = last ? last.offset + last.line.length : segment.start;
}

function makeFolder(layout: Layout, runId: string): void {
  mkdirSync(layout.part(runId, 'log'), { recursive: true });
  for (const folder of [layout.run(runId), layout.runs, layout.home, layout.root]) flushPath(folder);
}
