import type { Commit, RunEvent } from '../../run/events.ts';
import type { RunState } from '../../run/state.ts';
import { createHistory, type History, recordCommit } from '../history.ts';

/** A run's history, and when each signal came, which the critical path needs. */
export interface Story extends History {
  /** By node, oldest first. */
  signals: Map<string, { atUs: number; event: Extract<RunEvent, { type: 'node.event' | 'node.meter' }> }[]>;
}

/** A run at one event, with all that led up to it. */
export interface Told {
  state: RunState;
  story: Story;
}

export function createStory(): Story {
  return { ...createHistory(), signals: new Map() };
}

export function extendStory(story: Story, commit: Commit): void {
  recordCommit(story, commit);
  commit.events.forEach((event, index) => {
    if (event.type !== 'node.event' && event.type !== 'node.meter') return;
    const signals = story.signals.get(event.node) ?? [];
    story.signals.set(event.node, signals);
    signals.push({ atUs: event.observedUs ?? commit.atUs + index, event });
  });
}
