import { quote, suggest } from '../closest.ts';
import { type Path, refuse } from '../refuse.ts';
import type { Scalar, TriggerDocument } from '../schema.ts';
import { describeLookup, lookupsOf, parseTemplate } from '../template.ts';
import type { Template, Trigger, Workflow } from '../workflow.ts';
import { oneOf, readAll } from './scalars.ts';

export function compileTrigger(trigger: TriggerDocument, path: Path, declared: Workflow['params']): Trigger {
  const params = readAll(trigger.params ?? {}, [...path, 'params'], (value, place, name) => {
    if (Object.hasOwn(declared, name)) return parseEventValue(value, place);
    return refuse(place, `there is no parameter ${quote(name)}`, suggest(name, Object.keys(declared)));
  });
  const unset = Object.keys(declared).find(
    (name) => declared[name]?.default === undefined && !Object.hasOwn(params, name),
  );
  if (unset)
    refuse(path, `this trigger gives no value to the parameter ${unset}`, 'Set it in `params`, or give it a default.');
  return {
    source: sourceOf(trigger, path),
    ...(trigger.id !== undefined && { id: parseEventValue(trigger.id, [...path, 'id']) }),
    ...(Object.keys(params).length > 0 && { params }),
  };
}

function sourceOf({ s3, cron, event }: TriggerDocument, path: Path): Trigger['source'] {
  oneOf({ s3, cron, event }, ['s3', 'cron', 'event'], path);
  if (s3) return { kind: 's3', bucket: String(s3.bucket), key: String(s3.key) };
  return event ? { kind: 'event', pattern: event } : { kind: 'cron', expression: String(cron).trim() };
}

function parseEventValue(value: Scalar, path: Path): Template {
  const template = parseTemplate(String(value), path);
  const other = lookupsOf(template).find((lookup) => lookup.from !== 'event');
  return other ? refuse(path, `${describeLookup(other)} has no meaning in a trigger`, 'Use event.NAME.') : template;
}
