import { quote } from '../workflow/closest.ts';
import { refuse } from '../workflow/refuse.ts';

/** An event as EventBridge delivers it. */
export interface BusEvent {
  id: string;
  time: string;
  source: string;
  'detail-type': string;
  detail: unknown;
}

/** The version of an object that an event tells of. */
export interface Upload {
  bucket: string;
  key: string;
  size: number;
  etag: string;
  version?: string;
  /** Tells two uploads to one key apart. */
  sequencer?: string;
}

/** What `{{ event.NAME }}` gives in every trigger, from the time in UTC as `2027-01-02T06:00:00Z`. */
export function timeFields(time: string) {
  return { time, date: time.slice(0, 10).replaceAll('-', ''), hour: time.slice(11, 13), minute: time.slice(14, 16) };
}

export function uploadFields({ bucket, key, size, etag }: Upload) {
  return { bucket, key, url: `s3://${bucket}/${key}`, size: String(size), etag };
}

/** The field at a path such as `detail.samples.0`. `detail.` may be left out. A list or a mapping comes as JSON. */
export function fieldOf(event: BusEvent, name: string): string {
  const value = valueAt(event, name) ?? valueAt(event.detail, name);
  if (value === undefined || value === null) {
    refuse(undefined, `the event has no field ${quote(name)}`, "Have the trigger's pattern ask for it.");
  }
  return typeof value === 'string' ? value : JSON.stringify(value);
}

function valueAt(root: unknown, path: string): unknown {
  const step = (value: unknown, name: string) =>
    typeof value === 'object' && value && Object.hasOwn(value, name) ? Reflect.get(value, name) : undefined;
  return path.split('.').reduce(step, root);
}
