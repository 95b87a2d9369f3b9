import { digestOf } from '../../digest.ts';
import { schedulesOf } from '../../triggers/cron.ts';
import { parseKeyPattern } from '../../triggers/key-pattern.ts';
import type { Trigger } from '../../workflow/workflow.ts';
import { rulePrefix } from './calls.ts';

export interface PlannedRule {
  Name: string;
  EventPattern?: string;
  ScheduleExpression?: string;
}

/** With the longest stack name, a rule's name takes all of its 64 characters. */
export function workflowPrefix(stack: string, workflow: string): string {
  return `${rulePrefix(stack)}${digestOf(workflow).slice(0, 12)}_`;
}

/** A rule is named by its source, so a push that leaves a source as it was misses none of its events. */
export function rulesOf(stack: string, workflow: string, source: Trigger['source']): PlannedRule[] {
  return filtersOf(source).map((filter, index) => ({
    Name: workflowPrefix(stack, workflow) + digestOf(JSON.stringify([source, index])).slice(0, 8),
    ...filter,
  }));
}

function filtersOf(source: Trigger['source']): Omit<PlannedRule, 'Name'>[] {
  if (source.kind === 'cron') return schedulesOf(source.expression).map((each) => ({ ScheduleExpression: each }));
  if (source.kind === 'event') return [{ EventPattern: JSON.stringify(source.pattern) }];
  const detail = { bucket: { name: [source.bucket] }, object: keyFilter(source.key) };
  return [{ EventPattern: JSON.stringify({ source: ['aws.s3'], 'detail-type': ['Object Created'], detail }) }];
}

/**
 * The function matches keys exactly; this spares it most of the others. A bus takes only 30 rules with wildcards, and
 * a rule cannot ask for both ends of a key. It uses only characters that URL-encoding leaves alone.
 */
function keyFilter(key: string) {
  const { texts } = parseKeyPattern(key);
  const [prefix = ''] = /^[\w./-]*/.exec(texts[0] ?? '') ?? [];
  const [suffix = ''] = /[\w./-]*$/.exec(texts.at(-1) ?? '') ?? [];
  if (prefix === key) return { key: [key] };
  if (suffix) return { key: [{ suffix }] };
  return prefix ? { key: [{ prefix }] } : undefined;
}
