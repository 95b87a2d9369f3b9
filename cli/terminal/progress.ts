import type { Commit } from '../../shared/run/events.ts';
import type { RunState } from '../../shared/run/state.ts';
import { formatTimestamp } from '../../shared/trace/timestamp.ts';
import { countOf } from '../../shared/views/tally.ts';
import type { LiveBoard } from './live.ts';
import { newsOf, stepOf } from './news.ts';
import { outcomeOf } from './outcome.ts';
import { safeLine } from './safe.ts';

export interface Progress {
  /** `state` includes `commits`, and may be ahead of them. */
  update(state: RunState, commits: Commit[]): void;
  /** Shown at once, above the bars. */
  note(line: string): void;
  finish(state: RunState): void;
}

const FRAME_MS = 100;
/** A frame's cost grows with the run, so a large run gets fewer. */
const NODES_PER_MS = 25;
const MAX_FRAME_MS = 2000;

/** Bars for a terminal and plain lines for a pipe. Updates only gather lines: a timer does the writing. */
export function createProgress(stream: NodeJS.WriteStream, { traceLocation }: { traceLocation: string }): Progress {
  const isLive = stream.isTTY && process.env.TERM !== 'dumb';
  let lines: string[] = [];
  let latest: RunState | undefined;
  let board: LiveBoard | undefined;
  let timer: NodeJS.Timeout | undefined;

  if (isLive) import('./live.ts').then(({ createLiveBoard }) => (board = createLiveBoard(stream)));

  function flush(): void {
    if (lines.length > 0) {
      board?.clear();
      stream.write(`${lines.map(safeLine).join('\n')}\n`);
      lines = [];
    }
    if (latest) board?.draw(latest);
  }

  function frame(): void {
    flush();
    const waitMs = Math.min(MAX_FRAME_MS, FRAME_MS + (latest?.net.nodes.size ?? 0) / NODES_PER_MS);
    timer = isLive ? setTimeout(frame, waitMs).unref() : undefined;
  }

  return {
    update(state, commits) {
      latest = state;
      for (const commit of commits) gatherLines(commit, isLive, lines);
      timer ??= setTimeout(frame, FRAME_MS).unref();
    },
    note(line) {
      lines.push(...line.split('\n'));
      flush();
    },
    finish(state) {
      clearTimeout(timer);
      latest = state;
      flush();
      board?.keep();
      latest = undefined;
      lines = outcomeOf(state, traceLocation);
      flush();
    },
  };
}

function gatherLines({ events, atUs, summary: { counts } }: Commit, isLive: boolean, lines: string[]): void {
  let prefix: string | undefined;
  for (const event of events) {
    const line = (isLive ? undefined : stepOf(event)) ?? newsOf(event);
    if (line === undefined) continue;
    prefix ??= `${formatTimestamp(atUs).slice(11, 19)}Z [${counts.done ?? 0}/${countOf(counts)}] `;
    lines.push(prefix + line);
  }
}
