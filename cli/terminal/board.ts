import { styleText } from 'node:util';
import stringWidth from 'string-width';
import { hasEnded } from '../../shared/run/events.ts';
import type { RunFacts } from '../../shared/run/state.ts';
import { foldToFit } from '../../shared/views/fold.ts';
import { countOf, describeCounts, STATUS_ORDER, sumTallies, type TaskTally } from '../../shared/views/tally.ts';
import { formatCount, formatDuration } from '../../shared/views/words.ts';
import { safeLine } from './safe.ts';

export interface Screen {
  columns: number;
  rows: number;
  colour: boolean;
  nowUs: number;
  leftMsOf(tally: TaskTally): number | undefined;
}

type Style = Parameters<typeof styleText>[0];

const MAX_ROWS = 30;
const MIN_COLUMNS_FOR_BARS = 44;
const NOTABLE = STATUS_ORDER.filter((status) => status !== 'done' && status !== 'pending');

/** Each part has a mark of its own, so that colour is never the only sign. */
const PARTS = [
  { statuses: ['done', 'off'], mark: '█', style: 'green' },
  { statuses: ['failed', 'stopped'], mark: '×', style: 'red' },
  { statuses: ['skipped'], mark: '-', style: 'yellow' },
  { statuses: ['running', 'stopping'], mark: '▒', style: 'cyan' },
  { statuses: ['submitted', 'ready', 'pending'], mark: '·', style: 'dim' },
] as const;

/** One frame: a heading and a bar for each task. No line is as wide as the window, since one that wraps cannot be redrawn. */
export function renderBoard(facts: RunFacts, tallies: TaskTally[], screen: Screen): string[] {
  const width = screen.columns - 1;
  const paint = (style: Style, text: string) => (screen.colour && text ? styleText(style, text) : text);
  const rows = foldToFit(tallies, Math.max(1, Math.min(MAX_ROWS, screen.rows - 3)));
  const nameWidth = Math.min(Math.max(...rows.map(({ task }) => task.length)), Math.floor(width * 0.36));
  const shareWidth = 2 * Math.max(...rows.map(({ total }) => formatCount(total).length)) + 1;
  const barWidth = width < MIN_COLUMNS_FOR_BARS ? 0 : Math.min(24, Math.floor(width / 5));

  const lines = rows.map((tally) => {
    const name = shorten(tally.task, nameWidth).padEnd(nameWidth);
    const share = shareOf(tally).padStart(shareWidth);
    if (barWidth === 0) return clip(`${name} ${share} ${remarkOn(tally, facts, screen)}`.trimEnd(), width);
    const remark = clip(remarkOn(tally, facts, screen), width - nameWidth - barWidth - shareWidth - 6);
    const bar = barOf(tally, barWidth).map(({ style, text }) => paint(style, text));
    return `  ${name} ${bar.join('')} ${share}  ${tally.counts.failed ? paint('red', remark) : remark}`.trimEnd();
  });
  return [paint('bold', clip(headingOf(facts, sumTallies('', tallies), screen), width)), ...lines];
}

function headingOf(facts: RunFacts, whole: TaskTally, screen: Screen): string {
  const elapsedMs = ((facts.endedUs ?? screen.nowUs) - facts.startedUs) / 1000;
  const status = facts.hold && !hasEnded(facts.status) ? 'held' : facts.status;
  const attempt = facts.attempt > 1 ? ` (attempt ${facts.attempt})` : '';
  return `${shareOf(whole)} ${status} ${formatWholeSeconds(elapsedMs)}  ${facts.run.id}${attempt}`;
}

function shareOf({ counts, total, awaitsTable }: TaskTally): string {
  return `${formatCount(countOf(counts, ['done', 'off']))}/${awaitsTable ? '?' : formatCount(total)}`;
}

function remarkOn(tally: TaskTally, facts: RunFacts, screen: Screen): string {
  const leftMs = facts.status === 'running' && !facts.halt ? screen.leftMsOf(tally) : undefined;
  return [
    describeCounts(tally.counts, NOTABLE),
    tally.signals,
    leftMs && `${formatWholeSeconds(leftMs + 999)} left`,
    tally.reused && `${formatCount(tally.reused)} reused`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** Tenths would make the screen flicker. */
function formatWholeSeconds(durationMs: number): string {
  const seconds = Math.max(0, Math.floor(durationMs / 1000));
  return seconds < 10 ? `${seconds}s` : formatDuration(seconds * 1000);
}

/** One failure among thousands still gets a cell, which the widest part gives up. */
function barOf({ counts, total }: TaskTally, width: number): { style: Style; text: string }[] {
  const cells = PARTS.map(({ statuses }) => Math.ceil((countOf(counts, statuses) / total) * width));
  const widest = cells.indexOf(Math.max(...cells));
  const excess = cells.reduce((sum, count) => sum + count) - width;
  return PARTS.map(({ mark, style }, index) => ({
    style,
    text: mark.repeat(Math.max(0, (cells[index] ?? 0) - (index === widest ? excess : 0))),
  }));
}

/** Long task names mostly differ at their ends. */
function shorten(name: string, width: number): string {
  return name.length <= width ? name : `…${name.slice(name.length - width + 1)}`;
}

/** Measuring is slow, so it stops where the window does, however long a label is. */
function clip(text: string, width: number): string {
  const kept: string[] = [];
  let used = 0;
  for (const character of safeLine(text)) {
    used += character <= '~' ? 1 : stringWidth(character);
    if (used > width) return kept.length > 0 ? `${kept.slice(0, -1).join('')}…` : '';
    kept.push(character);
  }
  return kept.join('');
}
