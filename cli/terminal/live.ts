import { createLogUpdate } from 'log-update';
import type { RunState } from '../../shared/run/state.ts';
import { tallyTasks } from '../../shared/views/tally.ts';
import { renderBoard } from './board.ts';
import { createEstimator } from './estimate.ts';

export interface LiveBoard {
  draw(state: RunState): void;
  clear(): void;
  /** Leaves the last frame on the screen. */
  keep(): void;
}

export function createLiveBoard(stream: NodeJS.WriteStream): LiveBoard {
  // A hidden cursor would stay hidden after a kill.
  const screen = createLogUpdate(stream, { showCursor: true });
  const estimate = createEstimator();
  return {
    draw({ facts, net }) {
      const nowMs = Date.now();
      const lines = renderBoard(facts, tallyTasks(net.nodes.values()), {
        columns: stream.columns || 80,
        rows: stream.rows || 24,
        colour: !process.env.NO_COLOR && stream.hasColors(),
        nowUs: nowMs * 1000,
        leftMsOf: (tally) => estimate(tally, nowMs),
      });
      screen(lines.join('\n'));
    },
    clear: () => screen.clear(),
    keep: () => screen.done(),
  };
}
