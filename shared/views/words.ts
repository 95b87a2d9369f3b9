/** `1 error`, `12,000 errors`. */
export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : nouns}`;
}

/** Not `toLocaleString`, whose first call takes longer than a short run. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** `40ms`, `3.2s`, `4m 05s`, `2h 10m`, `3d 04h`. */
export function formatDuration(durationMs: number): string {
  const ms = Math.max(0, Math.round(durationMs));
  if (ms < 1000) return `${ms}ms`;
  if (ms < 9950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes}m ${twoDigits(seconds % 60)}s`;
  const hours = Math.floor(minutes / 60);
  return hours < 24 ? `${hours}h ${twoDigits(minutes % 60)}m` : `${Math.floor(hours / 24)}d ${twoDigits(hours % 24)}h`;
}

/** `2027-01-02T03:04:05Z`. */
export function formatTime(timeUs: number): string {
  return `${new Date(timeUs / 1000).toISOString().slice(0, -'.000Z'.length)}Z`;
}

export function twoDigits(value: number): string {
  return String(value).padStart(2, '0');
}

/** The first few items as lines, and a line that counts the rest. */
export function abridge<Item>(items: readonly Item[], max: number, linesOf: (item: Item) => string | string[]) {
  const lines = items.slice(0, max).flatMap(linesOf);
  return items.length > max ? [...lines, `and ${formatCount(items.length - max)} more`] : lines;
}

const MAX_STDERR_LINES = 10;
const MAX_STDERR_LINE_LENGTH = 400;

export const QUOTE_MARK = '  | ';

/** The last lines of a try's standard error, each cut short. */
export function endOfStderr(stderr = ''): string[] {
  if (stderr.trim() === '') return [];
  return stderr
    .trimEnd()
    .split(/\r?\n/)
    .slice(-MAX_STDERR_LINES)
    .map((line) => (line.length > MAX_STDERR_LINE_LENGTH ? `...${line.slice(-MAX_STDERR_LINE_LENGTH)}` : line))
    .map((line) => line.replaceAll('\t', '    '));
}

export function quoteStderr(stderr?: string): string[] {
  return endOfStderr(stderr).map((line) => QUOTE_MARK + line);
}
