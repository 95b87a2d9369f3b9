import { digestOf } from '../digest.ts';
import { quote } from '../workflow/closest.ts';
import { refuse } from '../workflow/refuse.ts';
import { type BusEvent, fieldOf, timeFields, type Upload, uploadFields } from './fields.ts';

/** What happened, in the same terms for every kind of trigger. */
export interface Occasion {
  description: string;
  timeUs: number;
  /** Ends the id of a run that is given none. It is the same for every delivery of one event, and for no other's. */
  stamp: string;
  /** Under a used id, the same content is a repeat, even if it was uploaded or sent afresh. */
  content: unknown;
  field(name: string): string;
  upload?: Upload;
}

export function scheduled(event: BusEvent): Occasion {
  // EventBridge fires at any second of the minute.
  const { timeUs, times } = momentOf(event, 60_000);
  return {
    description: `the schedule, at ${times.time}`,
    timeUs,
    stamp: `${times.date}-${times.hour}${times.minute}`,
    content: times.time,
    field: lookIn(times),
  };
}

export function uploaded(event: BusEvent, upload: Upload, parts: Map<string, string>): Occasion {
  const { timeUs, times } = momentOf(event);
  const fields = uploadFields(upload);
  return {
    description: `the upload of ${quote(fields.url)}`,
    timeUs,
    stamp: stampOf([fields.url, upload.etag, upload.version, upload.sequencer]),
    content: [fields.url, upload.etag],
    // A key's own `{date}` hides that of the event.
    field: lookIn({ ...times, ...fields, ...Object.fromEntries(parts) }),
    upload,
  };
}

export function announced(event: BusEvent): Occasion {
  const { timeUs, times } = momentOf(event);
  return {
    description: `the event ${event.id} (${quote(event['detail-type'])} from ${quote(event.source)})`,
    timeUs,
    stamp: stampOf(event.id),
    content: [event.source, event['detail-type'], event.detail],
    field: lookIn(times, (name) => fieldOf(event, name)),
  };
}

function momentOf({ time }: BusEvent, grainMs = 1000) {
  const timeMs = Math.floor(Date.parse(time) / grainMs) * grainMs;
  return { timeUs: timeMs * 1000, times: timeFields(new Date(timeMs).toISOString().replace('.000', '')) };
}

function stampOf(identity: unknown): string {
  return digestOf(JSON.stringify(identity)).slice(0, 16);
}

function lookIn(fields: Record<string, string>, otherwise = unknownField): Occasion['field'] {
  const known = new Map(Object.entries(fields));
  return (name) => known.get(name) ?? otherwise(name);
}

function unknownField(name: string): string {
  return refuse(undefined, `this trigger has no field ${quote(name)}`, 'Push the workflow again.');
}
