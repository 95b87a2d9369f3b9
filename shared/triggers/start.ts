import { basename } from 'node:path';
import { digestOf } from '../digest.ts';
import type { Start } from '../protocol/commands.ts';
import { checkRunId } from '../run-id.ts';
import { quote } from '../workflow/closest.ts';
import { refuse } from '../workflow/refuse.ts';
import { render } from '../workflow/template.ts';
import type { Template, Trigger } from '../workflow/workflow.ts';
import { uploadFields } from './fields.ts';
import type { Occasion } from './occasion.ts';
import { definitionOf, type Pushed } from './pushed.ts';

/** It travels in the run's first commit, and to the site whenever the agent asks about the run. */
export const MAX_DELIVERED_BYTES = 4 * 2 ** 20;

export interface PlannedStart {
  runId: string;
  start: Omit<Start, 'uid' | 'files'>;
  /** Where in the workdir the uploaded object is wanted. */
  delivery?: string;
}

/** The run that an occasion asks for. `twin` counts the earlier triggers that have the same source. */
export function planStart(pushed: Pushed, trigger: Trigger, twin: number, occasion: Occasion): PlannedStart {
  const { workflow, site } = pushed;
  const { upload, description, timeUs } = occasion;
  const fill = (template: Template, check = (value: string) => value) =>
    render(template, (lookup) => (lookup.from === 'event' ? check(occasion.field(lookup.name)) : ''));
  const runId = checkRunId(trigger.id ? fill(trigger.id) : defaultId(pushed, trigger, twin, occasion));

  let delivery: string | undefined;
  const paramOf = (name: string, template: Template): string => {
    if (workflow.params[name]?.type !== 'path') return fill(template);
    if (!upload || fill(template) !== uploadFields(upload).url) return fill(template, checkInFolder);
    if (upload.size > MAX_DELIVERED_BYTES) return fill(template);
    // Runs may share a workdir. And a sheet's relative paths start from its folder, so it gets none of its own.
    delivery = `${runId}.${basename(upload.key)
      .replace(/[^\w.-]/g, '_')
      .slice(-100)}`;
    return delivery;
  };
  const values = Object.entries(trigger.params ?? {}).map(([name, template]) => [name, paramOf(name, template)]);
  const content = digestOf(JSON.stringify([workflow.name, twin, occasion.content]));
  return {
    runId,
    delivery,
    start: {
      kind: 'start',
      site,
      definition: definitionOf(pushed, Object.fromEntries(values)),
      options: {},
      scheduledUs: timeUs,
      unattended: true,
      trigger: { description, content },
    },
  };
}

function defaultId({ workflow }: Pushed, { source }: Trigger, twin: number, { stamp }: Occasion): string {
  const name = workflow.name.replace(/^[^A-Za-z0-9]+/, '').slice(0, 100) || 'run';
  return `${name}-${stamp}-${digestOf(JSON.stringify([workflow.name, source, twin])).slice(0, 4)}`;
}

function checkInFolder(value: string): string {
  if (!value.split('/').includes('..')) return value;
  return refuse(undefined, `${quote(value)} could lead a path out of its folder`, 'Send it without "..".');
}
