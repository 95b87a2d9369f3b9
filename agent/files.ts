/**
 * The site's filesystem, as an argument. A call that could not find out, or could not write, throws. Calls block,
 * because a trip to Node's thread pool costs more than they do: callers keep each turn's work short.
 */
export interface Files {
  /** The bytes from `offset` on, as the file server has them now. `undefined` if there is no such file. */
  read(path: string, offset?: number, maxBytes?: number): Buffer | undefined;
  /** Follows links. */
  stat(path: string): FileFacts | undefined;
  /** The names in a folder. One that does not exist has none. */
  list(folder: string): string[];
  /** Makes its parents too. */
  makeFolder(path: string, mode?: number): void;
  /** Replaces the file at a stroke. Its folder must exist. */
  write(path: string, content: string | Buffer, mode?: number): void;
  /** Of all that try to create this path, on any host, one gets true. It appears with its content. */
  create(path: string, content: string): boolean;
  /** A file that is not there is no error. */
  remove(path: string): void;
}

export interface FileFacts {
  isFolder: boolean;
  size: number;
  modifiedNs: bigint;
}
