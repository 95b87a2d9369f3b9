/** An SDK error's message may be empty or vague, while its name or code says what happened. */
export function describeError(error: unknown): string {
  const { name, code = name, message } = error as NodeJS.ErrnoException;
  return code === 'Error' || message.includes(code) ? message : `${code}${message && `: ${message}`}`;
}

/** Gives `undefined` where the call failed with one of those HTTP statuses. */
export async function unlessStatus<Value>(statuses: number[], call: Promise<Value>): Promise<Value | undefined> {
  try {
    return await call;
  } catch (error) {
    if (statuses.includes((error as { $metadata?: { httpStatusCode: number } }).$metadata?.httpStatusCode ?? 0)) return;
    throw error;
  }
}
