import type { Problem } from '../../refusal.ts';
import type { BusEvent } from '../../triggers/fields.ts';
import type { Pushed } from '../../triggers/pushed.ts';

/** With no `pushed`, it removes the workflow. */
export interface PushCall {
  kind: 'push';
  name: string;
  pushed?: Omit<Pushed, 'pushedUs'>;
}

export type PushResult = { refused: Problem[] } | { warnings: string[] };

/** What a rule gives the trigger function. */
export interface Firing {
  workflow: string;
  rule: string;
  event: BusEvent;
}

/** What the stack tells the push and trigger functions, in their environment. */
export interface TriggerSettings {
  /** The ARN of the role that reads uploads. */
  uploadRole: string;
  /** These two are for the push function alone. `buckets` are those that a trigger may name, with `*` for any text. */
  triggerFunction: string;
  buckets: string[];
}

/** A stack's name has no `_`, so no other stack's rules start so. */
export function rulePrefix(stack: string): string {
  return `${stack}_`;
}

export const READ_UPLOADS = ['s3:GetObject', 's3:GetObjectVersion'];
