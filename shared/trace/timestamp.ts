/** Neighbouring rows mostly share their second, and `toISOString` costs more than the rest of a row. */
const recent = new Map<number, string>();
const MAX_RECENT = 64;

/** UTC with six decimals: `2027-01-02T03:04:05.123456Z`. */
export function formatTimestamp(timeUs: number): string {
  const second = Math.floor(timeUs / 1e6);
  return `${formatSecond(second)}${String(Math.floor(timeUs - second * 1e6)).padStart(6, '0')}Z`;
}

function formatSecond(second: number): string {
  let text = recent.get(second);
  if (text === undefined) {
    if (recent.size === MAX_RECENT) recent.clear();
    text = new Date(second * 1000).toISOString().slice(0, -'000Z'.length);
    recent.set(second, text);
  }
  return text;
}
