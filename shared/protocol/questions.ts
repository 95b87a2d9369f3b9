import type { Look, Seen } from './look.ts';

/** What a user's command asks a site directly. Neither it nor its response changes anything, or enters a log. */
export type Question = LookQuestion | { kind: 'output'; uid: string; reads: OutputRead[] };

export interface LookQuestion {
  kind: 'look';
  look: Look;
  /** With this, a site may pause and then answer with nothing, while a sheet of that run is on its way. `waits` counts those answers. */
  patience?: { uid: string; waits: number };
}

export type Response<Asked extends Question = Question> = Asked extends { kind: 'look' } ? Seen : OutputChunk[];

export interface OutputRead {
  launch: number;
  stream: 'stdout' | 'stderr';
  /** In bytes. A negative one counts from the end. */
  offset: number;
  maxBytes: number;
}

/** One for each read, in order. Output that does not exist is empty. */
export interface OutputChunk {
  base64: string;
  /** Where the next read should start. */
  next: number;
  size: number;
}
