export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException | undefined)?.code ?? '');
}

/** `undefined` only if the file is known not to be there. */
export function ifExists<Value>(read: () => Value, absent = ['ENOENT']): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, ...absent)) return undefined;
    throw error;
  }
}
