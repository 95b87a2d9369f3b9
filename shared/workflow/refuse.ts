import { type Problem, Refusal } from '../refusal.ts';

export type Path = NonNullable<Problem['path']>;

export function refuse(path: Path | undefined, cause: string, remedy: string): never {
  throw new Refusal({ cause, remedy, ...(path && { path }) });
}
