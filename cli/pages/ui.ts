import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { hostname } from 'node:os';
import { createAdaptorServer } from '@hono/node-server';
import { Refusal } from '../../shared/refusal.ts';
import type { Backend } from '../../shared/services/backend.ts';
import { summaryOf } from '../../shared/views/past.ts';
import { printLines } from '../terminal/print.ts';
import { createApp } from './app.ts';

const LOOPBACK = '127.0.0.1';

export async function serveUi(backend: Backend, runId: string | undefined, options: { port?: number }): Promise<void> {
  if (runId !== undefined) await summaryOf(backend.log, runId);
  const token = randomBytes(24).toString('hex');
  // The AWS SDK shares this process, so the adaptor must leave `Request` and `Response` as they are.
  const server = createAdaptorServer({ fetch: createApp(backend, token).fetch, overrideGlobalObjects: false });
  await once(server.listen(options.port ?? 0, LOOPBACK), 'listening').catch((error: Error) => {
    throw new Refusal({
      cause: `cannot listen on port ${options.port ?? 0} (${error.message})`,
      remedy: 'Choose another with --port, or leave that out to get a free one.',
    });
  });
  const { port } = server.address() as AddressInfo;
  const place = runId === undefined ? '' : `#${new URLSearchParams({ run: runId })}`;
  await printLines([`http://${LOOPBACK}:${port}/?token=${token}${place}`]);
  process.stderr.write(
    'Paste that address into a browser. Whoever has it can act as you on these runs, until Ctrl-C.\n' +
      `From another machine, first: ssh -N -L ${port}:${LOOPBACK}:${port} ${hostname()}\n`,
  );
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(0));
}
