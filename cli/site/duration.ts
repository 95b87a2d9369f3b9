import { Refusal } from '../../shared/refusal.ts';
import { quote } from '../../shared/workflow/closest.ts';
import { parseDurationMs } from '../../shared/workflow/time.ts';

export function durationOption(option: string, text: string): number {
  const durationMs = parseDurationMs(text);
  if (durationMs !== undefined) return durationMs;
  throw new Refusal({
    place: option,
    cause: `${quote(text)} is not a duration`,
    remedy: 'Give a unit: 90s, 4h or 7d.',
  });
}
