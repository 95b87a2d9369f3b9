const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const DAY_MS = 86_400_000;
/** Ten years. It keeps every time exact in microseconds. */
const MAX_DURATION_MS = 3660 * DAY_MS;

const SPAN = /\s*(\d{1,12}(?:\.\d{1,9})?) ?(ms|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?)/gy;

/** Reads `90s`, `1h30m` or `2 days`. A bare number is not a duration: schedulers disagree on its unit. */
export function parseDurationMs(text: string): number | undefined {
  if (text === '0') return 0;
  let totalMs = 0;
  let length = 0;
  for (const [span, amount, unit = ''] of text.toLowerCase().matchAll(SPAN)) {
    totalMs += Number(amount) * (UNIT_MS[unit] ?? UNIT_MS[unit.charAt(0)] ?? 0);
    length += span.length;
  }
  return length > 0 && length === text.length && totalMs <= MAX_DURATION_MS ? Math.round(totalMs) : undefined;
}

const MOMENT =
  /^(?:(\d{4}-\d\d-\d\d)[T ])?(\d\d?):(\d\d)(?::(\d\d)(\.\d{1,9})?)? ?(?:Z|UTC|([+-])([01]\d)(?::?([0-5]\d))?)?$/i;

/**
 * Reads a date and time, a time of day (the first one from `startUs` on), or a duration from `startUs`.
 * A time with no zone is UTC.
 */
export function parseMomentUs(text: string, startUs: number): number | undefined {
  const durationMs = parseDurationMs(text.replace(/^\+/, ''));
  if (durationMs !== undefined) return startUs + durationMs * 1000;

  const match = MOMENT.exec(/^\d{4}-\d\d-\d\d$/.test(text) ? `${text}T00:00` : text);
  if (!match) return undefined;
  const [, date, hour = '', minute, second = '00', fraction = '', sign, zoneHours = 0, zoneMinutes = 0] = match;
  const written = `${date ?? '1970-01-01'}T${hour.padStart(2, '0')}:${minute}:${second}`;
  const wallMs = Date.parse(`${written}Z`);
  // Date.parse turns 30 February into March.
  if (Number.isNaN(wallMs) || !new Date(wallMs).toISOString().startsWith(written)) return undefined;

  const zoneMs = (sign === '-' ? -1 : 1) * (Number(zoneHours) * 60 + Number(zoneMinutes)) * 60_000;
  const timeUs = (wallMs - zoneMs) * 1000 + Math.round(Number(fraction) * 1e6);
  const dayUs = DAY_MS * 1000;
  return date ? timeUs : timeUs + Math.ceil((startUs - timeUs) / dayUs) * dayUs;
}
