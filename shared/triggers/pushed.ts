import { resolve } from 'node:path';
import type { Definition } from '../protocol/commands.ts';
import { bindParams } from '../workflow/params.ts';
import type { Trigger } from '../workflow/workflow.ts';

/** A workflow that a deployment keeps, to be started by its triggers or by its name. */
export interface Pushed extends Pick<Definition, 'workflow' | 'digest' | 'folder'> {
  site: string;
  /** From `push -p`, checked. A trigger's own values, and those of `run -p`, win over them. */
  given: Record<string, string>;
  who: string;
  pushedUs: number;
}

/** Paths in `values` are taken as they are. It has no `source`: the file may be on no machine that resumes the run. */
export function definitionOf(pushed: Pushed, values: Record<string, string>): Definition {
  const { workflow, digest, folder } = pushed;
  const typed = { ...pushed.given, ...values };
  const params = bindParams(workflow, typed, (path, from) =>
    from === 'default' ? resolve(folder ?? '/', path) : path,
  );
  const given = Object.fromEntries(Object.entries(params).filter(([name]) => Object.hasOwn(typed, name)));
  return { workflow, digest, params, given, folder };
}

export function describeSource(source: Trigger['source']): string {
  switch (source.kind) {
    case 's3':
      return `upload of s3://${source.bucket}/${source.key}`;
    case 'cron':
      return `schedule ${source.expression} (UTC)`;
    case 'event':
      return `event ${JSON.stringify(source.pattern)}`;
  }
}
