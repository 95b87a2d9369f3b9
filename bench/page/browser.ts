import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';

export const chromiumPath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
  .find((path) => existsSync(path));

/** Playwright itself turns off the browser's background traffic, first-run pages, updates and sync. */
export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: chromiumPath, args: ['--disable-gpu', '--disable-quic'] });
}

/** The address that `headwater ui` prints. */
export async function addressOf(server: AsyncIterable<unknown>): Promise<string> {
  // Leaving a `for await` would wait for the process to end.
  const { done, value } = await server[Symbol.asyncIterator]().next();
  if (done) throw new Error('"headwater ui" ended without printing its address.');
  return String(value);
}
