import { CronExpressionParser } from 'cron-parser';
import { quote } from '../workflow/closest.ts';
import { type Path, refuse } from '../workflow/refuse.ts';

/**
 * A crontab schedule as EventBridge's. Given both days of the month and weekdays, cron runs on either, while
 * EventBridge takes only one of the two in a schedule: that makes two.
 */
export function schedulesOf(expression: string, path?: Path): string[] {
  const fault = (why: string, remedy = HOW): never => refuse(path, `the schedule ${quote(expression)} ${why}`, remedy);
  const fields = (NICKNAMES.get(expression.toLowerCase()) ?? expression).replaceAll('?', '*').split(/\s+/);
  if (fields.length !== 5) fault('does not have five fields');
  const odd = fields.find((field) => !/^[\d*,/-]{1,200}$/.test(field.replace(NAMES, '1')));
  if (odd !== undefined) fault(`has the field ${quote(odd)}, which is not made of numbers, names and * , - /`);
  const restricted = [fields[2], fields[4]].filter((field) => field !== '*');
  if (restricted.length === 2 && restricted.some((field) => field?.startsWith('*'))) {
    fault('means both its days to one cron, and either to another', 'Write out the days, or make one of the two *.');
  }

  const { minute, hour, dayOfMonth, month, dayOfWeek } = parse(fields.join(' '), fault);
  // Cron's Sunday is 0 or 7. EventBridge's is 1.
  const weekdays = dayOfWeek.values.map((day) => (Number(day) % 7) + 1);
  const on = (days: string, weekday: string) =>
    `cron(${listOf(minute.values, 60)} ${listOf(hour.values, 24)} ${days} ${listOf(month.values, 12)} ${weekday} *)`;
  const byDay = on(listOf(dayOfMonth.values, 31), '?');
  const byWeekday = on('?', listOf(weekdays, 7));
  if (fields[4] === '*') return [byDay];
  return fields[2] === '*' ? [byWeekday] : [byDay, byWeekday];
}

const HOW = 'Write the minute, hour, day of the month, month and weekday, in UTC, as in "30 6 * * mon-fri".';

const NAMES = /\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|sun|mon|tue|wed|thu|fri|sat)\b/gi;

const NICKNAMES = new Map([
  ['@hourly', '0 * * * *'],
  ['@daily', '0 0 * * *'],
  ['@midnight', '0 0 * * *'],
  ['@weekly', '0 0 * * 0'],
  ['@monthly', '0 0 1 * *'],
  ['@yearly', '0 0 1 1 *'],
  ['@annually', '0 0 1 1 *'],
]);

function parse(text: string, fault: (why: string) => never) {
  try {
    const parsed = CronExpressionParser.parse(text, { tz: 'UTC', currentDate: 0 });
    // This throws for one that never comes, such as the 31st of April and June.
    parsed.next();
    return parsed.fields;
  } catch (error) {
    return fault(`is not possible (${(error as Error).message})`);
  }
}

/** With ranges, so that any schedule fits EventBridge's 256 characters. */
function listOf(values: readonly (number | string)[], possible: number): string {
  const all = new Set(values.map(Number).sort((one, other) => one - other));
  if (all.size === possible) return '*';
  const firsts = [...all].filter((value) => !all.has(value - 1));
  const lasts = [...all].filter((value) => !all.has(value + 1));
  return firsts.map((first, index) => (first === lasts[index] ? first : `${first}-${lasts[index]}`)).join(',');
}
