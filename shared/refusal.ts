export interface Problem {
  /** What is wrong, as one sentence without its full stop. */
  cause: string;
  /** What to do about it, as whole sentences. */
  remedy: string;
  /** Where in the workflow file, as keys and indexes. Whoever holds the file turns it into `place`. */
  path?: (string | number)[];
  /** Where, as people read it: `pipeline.yaml:12:5`. */
  place?: string;
}

/** Bad input, found before anything was changed. The command line prints it and exits 2. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  readonly problems: Problem[];

  constructor(problems: Problem | Problem[]) {
    const all = [problems].flat();
    super(all.map(describeProblem).join('\n'));
    this.problems = all;
  }
}

function describeProblem({ cause, remedy, path, place = path?.join('.') }: Problem): string {
  return `${place ? `${place}: ` : ''}${cause}.\n  ${remedy}`;
}
