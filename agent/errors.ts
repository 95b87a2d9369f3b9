export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const LASTING = new Set(['EACCES', 'EPERM', 'EEXIST', 'EISDIR', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG', 'ENOENT', 'EROFS']);

/** Whether the filesystem answered no. Any other error means that it could not say, and is worth another try. */
export function isLasting(error: unknown): boolean {
  const code = (error as NodeJS.ErrnoException | undefined)?.code ?? '';
  // Node's own codes are for a path that no system call would take.
  return LASTING.has(code) || code.startsWith('ERR_INVALID_ARG');
}
