import { join } from 'node:path';
import { checkRunId } from '../run-id.ts';

/** Where embedded runs keep their files, under the folder in which they were started. */
export class Layout {
  readonly root: string;
  readonly home: string;
  readonly runs: string;
  readonly spool: string;

  constructor(root: string) {
    this.root = root;
    this.home = join(root, '.headwater');
    this.runs = join(this.home, 'runs');
    this.spool = join(this.home, 'spool');
  }

  run(runId: string): string {
    return join(this.runs, checkRunId(runId));
  }

  part(runId: string, part: 'log' | 'owner' | 'inbox' | 'snapshot.json'): string {
    return join(this.run(runId), part);
  }

  /** With no attempt, the latest one's. */
  trace(runId: string, attempt?: number): string {
    return join(this.run(runId), attempt === undefined ? '' : `attempts/${attempt}`, 'trace.tsv');
  }
}
