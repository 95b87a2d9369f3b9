/** Reads `4s`, `314.272`, `01:02.500` or `1-02:03:04`. */
export function millisecondsOf(text = ''): number | undefined {
  const [, days = '0', clock] = /^(?:(\d+)-)?((?:\d+:){0,2}\d+(?:\.\d+)?)s?$/.exec(text) ?? [];
  if (!clock) return undefined;
  const seconds = clock.split(':').reduce((sum, part) => sum * 60 + Number(part), 0);
  return Math.round((Number(days) * 86_400 + seconds) * 1000);
}

/** Reads `4.539MB`, `1.656G` or bytes. Schedulers record 0 for a job that ended before they measured it. */
export function megabytesOf(text = ''): number | undefined {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)([KMGT]?)B?$/.exec(text) ?? [];
  return Math.ceil(Number(amount) * 1024 ** (['', 'K', 'M', 'G', 'T'].indexOf(unit) - 2)) || undefined;
}
