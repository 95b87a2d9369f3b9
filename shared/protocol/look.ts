import type { Problem } from '../refusal.ts';
import type { Sheet } from '../workflow/graph.ts';

/** What the core cannot see for itself. Paths are absolute, or relative to the workdir. */
export interface Look {
  /** Absolute, or relative to the site's root. */
  workdir: string;
  sheets: WantedSheet[];
  paths: string[];
}

/** Another host's write may show late or in part. So a produced sheet is read once it matches a sum, or has had time to. */
export interface WantedSheet {
  path: string;
  /** What it must match. */
  sum?: FileSum;
  /** The try that produced it, and the sum that it had then if it may have been edited since. */
  writer?: { launch: number; sum?: FileSum };
}

/** The answer to a `Look`, by the paths as it spelled them. A site that could not find out does not answer. */
export interface Seen {
  sheets: Record<string, Sheet | { problems: Problem[] }>;
  /** `null` for a file that is not there. */
  files: Record<string, FileStamp | null>;
}

/** Size and modification time, for people to read. A file that has not changed gives the same text on every host. */
export type FileStamp = string;

/** Checksum and size, as `cksum` prints them. */
export type FileSum = string;
