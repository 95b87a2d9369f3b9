import type { Shelf } from '../shared/aws/shelf.ts';

/** Something that is wrong just now. */
export interface Trouble {
  /** The same for as long as it is the same trouble. */
  key: string;
  on: 'silent' | 'dead-letter' | 'stuck';
  /** How long it must last before anyone is told. */
  patienceUs: number;
  subject: string;
  text: string;
}

export interface Alarm {
  trouble: Trouble;
  sinceUs: number;
  told: boolean;
}

export interface AlarmPorts {
  alarms: Shelf<Alarm>;
  tell(subject: string, text: string, on: string): Promise<void>;
}

/** Tells of each trouble once, and once more when it is over. */
export async function soundAlarms({ alarms, tell }: AlarmPorts, troubles: Trouble[], nowUs: number): Promise<void> {
  const known = new Map((await alarms.all()).map((alarm) => [alarm.trouble.key, alarm]));
  for (const trouble of troubles) {
    const before = known.get(trouble.key);
    known.delete(trouble.key);
    if (before?.told) continue;
    const sinceUs = before?.sinceUs ?? nowUs;
    const told = nowUs - sinceUs >= trouble.patienceUs;
    if (told) await tell(trouble.subject, trouble.text, trouble.on);
    if (told || !before) await alarms.put(trouble.key, { trouble, sinceUs, told }, sinceUs);
  }
  for (const { trouble, sinceUs, told } of known.values()) {
    if (told) await tell(`Resolved: ${trouble.subject}`, `This is no longer so: ${trouble.subject}.`, 'resolved');
    await alarms.remove(trouble.key, sinceUs);
  }
}
