import type { RefusalCode } from '../../protocol/commands.ts';
import { type Problem, Refusal } from '../../refusal.ts';

/** A refusal that callers tell from others, because they have something better to do than print it. */
export class Denial extends Refusal {
  readonly code: RefusalCode;

  constructor(code: RefusalCode, problems: Problem | Problem[]) {
    super(problems);
    this.code = code;
  }
}

export function unknownRun(runId: string): Denial {
  return new Denial('unknown', {
    cause: `there is no run "${runId}"`,
    remedy: '"headwater ls" lists the runs. An embedded run is found only from the folder where it was started.',
  });
}
