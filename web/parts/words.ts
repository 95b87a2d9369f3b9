import { formatCount, formatDuration, formatTime } from '../../shared/views/words.ts';

/** What stands where a figure was not asked for, or not measured. */
export const NONE = '–';

export function percent(share: number): string {
  return `${Number((share * 100).toFixed(3))}%`;
}

/** `2027-01-02 03:04:05 UTC`, as in the trace and the terminal, wherever the reader is. */
export function formatMoment(timeUs: number): string {
  return formatTime(timeUs).replace('T', ' ').replace('Z', ' UTC');
}

export function formatSpan(durationMs: number | undefined): string {
  return durationMs === undefined ? NONE : formatDuration(durationMs);
}

export function formatMemory(megabytes: number): string {
  return megabytes < 1024 ? `${Math.ceil(megabytes)} MB` : `${formatFigure(megabytes / 1024)} GB`;
}

export function formatCores(cores: number): string {
  return Number.isInteger(cores) ? String(cores) : cores.toFixed(2);
}

/** `0.0042`, `0.35`, `7.5`, `1,250`. */
export function formatFigure(figure: number): string {
  if (figure >= 100) return formatCount(Math.round(figure));
  return figure > 0 && figure < 0.0001 ? '<0.0001' : String(Number(figure.toPrecision(figure < 10 ? 2 : 3)));
}
