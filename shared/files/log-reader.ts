import type { Commit } from '../run/events.ts';
import type { LogReader } from '../services/ports.ts';
import type { Layout } from './layout.ts';
import { damage, decodeLine, lastLine, readLines, type Segment, segmentsOf } from './segments.ts';

/** Where a read stopped, so that the next one need not start from the top. */
interface Bookmark {
  sequence: number;
  segment: number;
  offset: number;
}

/** Reads embedded logs, and never writes. An owner passes `segments` as they were when it took over. */
export function createLogReader(
  layout: Layout,
  segments = (runId: string): Segment[] => segmentsOf(layout.part(runId, 'log')),
): LogReader {
  const bookmarks = new Map<string, Bookmark>();

  function last(runId: string): Commit | undefined {
    for (const segment of segments(runId).toReversed()) {
      const found = lastLine(segment);
      if (found) return decodeLine<Commit>(found.line, segment.path, found.offset);
    }
    return undefined;
  }

  async function* read(runId: string, after: number): AsyncIterable<Commit[]> {
    const marked = bookmarks.get(runId);
    const bookmark = marked && marked.sequence <= after ? marked : undefined;
    if (!bookmark && after > 0 && last(runId)?.sequence === after) return;

    let sequence = bookmark?.sequence ?? 0;
    for (const segment of segments(runId)) {
      if (bookmark && segment.number < bookmark.segment) continue;
      let offset = segment.number === bookmark?.segment ? bookmark.offset : segment.start;
      for (let lines = readLines(segment, offset); lines.length > 0; lines = readLines(segment, offset)) {
        const commits: Commit[] = [];
        for (const line of lines) {
          // Each line is one commit, so those that the caller has are counted and not parsed.
          if (++sequence > after) commits.push(commitAt(line, segment, offset, sequence));
          offset += line.length;
        }
        bookmarks.set(runId, { sequence, segment: segment.number, offset });
        if (commits.length > 0) yield commits;
      }
    }
  }

  return { read, last: async (runId) => last(runId) };
}

function commitAt(line: Buffer, { path }: Segment, offset: number, sequence: number): Commit {
  const commit = decodeLine<Commit>(line, path, offset);
  if (commit.sequence !== sequence)
    throw damage(path, offset, `commit ${commit.sequence} is where ${sequence} should be`);
  return commit;
}
