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

/** What to do about a call that failed, from its description. */
export function remedyFor(description: string): string {
  if (/AccessDenied|not authorized/i.test(description)) {
    return "Attach the policy that the stack's SitePolicy, OperatorPolicy or ReaderPolicy output names.";
  }
  if (/certificate/i.test(description))
    return "Set AWS_CA_BUNDLE to the PEM file of your site's certificate authority.";
  if (/token|signature|AccessKey/i.test(description)) return "Renew the credentials, and check this host's clock.";
  return 'This host must reach AWS on port 443. If it does so through a proxy, set HTTPS_PROXY to its URL.';
}
