import type { Refusal } from '../refusal.ts';
import { checkRunId } from '../run-id.ts';
import { quote, suggest } from '../workflow/closest.ts';
import { describeBadParam, readParam } from '../workflow/params.ts';
import { type Path, refuse } from '../workflow/refuse.ts';
import { describeLookup, lookupsOf, render } from '../workflow/template.ts';
import type { Template, Trigger, Workflow } from '../workflow/workflow.ts';
import { schedulesOf } from './cron.ts';
import { timeFields, uploadFields } from './fields.ts';
import { parseKeyPattern } from './key-pattern.ts';

const MAX_TRIGGERS = 20;
/** These two are S3's and EventBridge's own. */
const MAX_KEY_BYTES = 1024;
const MAX_PATTERN_LENGTH = 2048;

/** Refuses now a trigger that could never start a run, since nobody will be there when its event comes. */
export function checkTriggers({ triggers = [], params }: Workflow): void {
  if (triggers.length > MAX_TRIGGERS) {
    refuse(['on'], `there are more than ${MAX_TRIGGERS} triggers`, 'Let one key, schedule or pattern cover several.');
  }
  for (const [index, trigger] of triggers.entries()) {
    const path = ['on', index];
    const fields = checkSource(trigger.source, [...path, trigger.source.kind]);
    if (trigger.id !== undefined) {
      checkLookups(trigger.id, fields, [...path, 'id']);
      checkId(trigger.id, fields, [...path, 'id']);
    }
    for (const [name, value] of Object.entries(trigger.params ?? {})) {
      const [type = 'string', place] = [params[name]?.type, [...path, 'params', name]];
      checkLookups(value, fields, place);
      if (typeof value !== 'string' || readParam(type, value) !== undefined) continue;
      const { cause, remedy } = describeBadParam(name, type, value);
      refuse(place, cause, remedy);
    }
  }
}

/** A value for each field of a trigger's events. */
type Sample = Record<string, string>;

/** An `event` trigger's fields are not known beforehand. */
function checkSource(source: Trigger['source'], path: Path): Sample | undefined {
  const times = timeFields('2000-01-01T00:00:00Z');
  switch (source.kind) {
    case 'cron':
      schedulesOf(source.expression, path);
      return times;
    case 's3':
      if (!/^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$/.test(source.bucket)) {
        refuse([...path, 'bucket'], `${quote(source.bucket)} cannot name a bucket`, 'Give one name, with no s3://.');
      }
      return { ...times, ...checkKey(source.key, [...path, 'key']) };
    case 'event':
      if (Object.keys(source.pattern).length === 0 || JSON.stringify(source.pattern).length > MAX_PATTERN_LENGTH) {
        refuse(path, `this pattern is empty, or past ${MAX_PATTERN_LENGTH} characters`, 'Write { source: [NAME] }.');
      }
  }
}

function checkKey(key: string, path: Path): Sample {
  const { texts, names } = parseKeyPattern(key);
  const fields = uploadFields({ bucket: 'x', key: texts.join('x'), size: 0, etag: 'x' });
  const fault = (why: string, remedy: string) => refuse(path, `the key ${quote(key)} ${why}`, remedy);
  if (key === '' || Buffer.byteLength(key) > MAX_KEY_BYTES) fault('is empty or too long', 'Shorten it, or write one.');
  if (/^(\/|s3:\/\/)/.test(key)) fault('does not start within the bucket', 'Write it as runs/{flowcell}/sheet.csv.');
  if (key.endsWith('/')) fault('is a folder', 'End it with the name of an object, or with {name}.');
  if (/[{}]/.test(texts.join(''))) fault('has a stray brace', 'Write a part that varies as {name}, in single braces.');
  if (texts.slice(1, -1).includes('')) fault('has two varying parts in a row', 'Put fixed text between them.');
  const taken = names.find((name) => Object.hasOwn(fields, name));
  if (taken) fault(`names a part {${taken}}, which every upload already has`, 'Give it another name.');
  return { ...fields, ...Object.fromEntries(names.filter(Boolean).map((name) => [name, 'x'])) };
}

function checkLookups(template: Template, fields: Sample | undefined, path: Path): void {
  for (const lookup of lookupsOf(template)) {
    if (!fields || lookup.from !== 'event' || Object.hasOwn(fields, lookup.name)) continue;
    refuse(path, `this trigger has no ${describeLookup(lookup)}`, suggest(lookup.name, Object.keys(fields)));
  }
}

function checkId(id: Template, fields: Sample | undefined, path: Path): void {
  if (typeof id === 'string') {
    refuse(path, 'this id is always the same, so only one run could start', 'Put an {{ event.NAME }} in it.');
  }
  try {
    checkRunId(render(id, (lookup) => (lookup.from === 'event' && fields?.[lookup.name]) || 'x'));
  } catch (error) {
    refuse(path, "this can never be a run's id", (error as Refusal).problems[0]?.remedy ?? '');
  }
}
