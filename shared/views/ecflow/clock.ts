/** Turns a log's stamps, which are in the server's local time, into UTC. */
export interface StampClock {
  /** Records of the same second are a microsecond apart, so an ordered log gives times that strictly increase. */
  timeOf(stamp: string): number | undefined;
  /** A server that starts logs the time in UTC too, which gives its zone away. */
  learn(stamp: string, text: string): void;
  /** Whether a time was given before the zone was known, and so taken as UTC. */
  hasGuessed(): boolean;
}

const STARTED = /^Started at (\d{4})-([A-Z][a-z]{2})-(\d\d) (\d\d:\d\d:\d\d) universal time/;
const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');
/** Every zone is a whole number of these from UTC. */
const QUARTER_HOUR_US = 900e6;

export function createStampClock(givenOffsetMinutes?: number): StampClock {
  let offsetUs = givenOffsetMinutes === undefined ? undefined : givenOffsetMinutes * 60e6;
  let hasGuessed = false;
  let lastStamp = '';
  let secondUs: number | undefined;
  let repeats = 0;
  return {
    timeOf(stamp) {
      const nextUs = stamp === lastStamp ? secondUs : parseStamp(stamp);
      repeats = nextUs === secondUs ? repeats + 1 : 0;
      lastStamp = stamp;
      secondUs = nextUs;
      hasGuessed ||= offsetUs === undefined;
      return secondUs === undefined ? undefined : secondUs - (offsetUs ?? 0) + repeats;
    },
    learn(stamp, text) {
      const [, year, month = '', day, time] = STARTED.exec(text) ?? [];
      if (!time || givenOffsetMinutes !== undefined) return;
      const localUs = parseStamp(stamp);
      const universalUs = parseStamp(`${time} ${day}.${MONTHS.indexOf(month) + 1}.${year}`);
      if (localUs && universalUs) offsetUs = Math.round((localUs - universalUs) / QUARTER_HOUR_US) * QUARTER_HOUR_US;
    },
    hasGuessed: () => hasGuessed,
  };
}

/** `13:25:26 14.5.2020`. A date that no calendar has gives nothing. */
function parseStamp(stamp: string): number | undefined {
  const [hour = 0, minute = 0, second = 0, day = 0, month = 0, year = 0] = stamp.split(/[:. ]/).map(Number);
  const date = new Date(Date.UTC(year, month - 1, day, hour, minute, second));
  const isReal = date.getUTCFullYear() === year && date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
  return isReal && minute < 60 && second <= 60 ? date.getTime() * 1000 : undefined;
}
