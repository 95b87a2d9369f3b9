import type { Look, Seen } from './look.ts';

/** What a user's command asks a site directly. Neither it nor its response changes anything, or enters a log. */
export type Question = { kind: 'look'; look: Look } | { kind: 'output'; uid: string; reads: OutputRead[] };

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
