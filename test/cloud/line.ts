import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

export interface Call {
  /** The last part of `X-Amz-Target`, for the services that send one. */
  action: string;
  request: IncomingMessage;
  body: Buffer;
}

/** What becomes of a call: it goes through, it goes through and its reply is lost, it is never answered, or it fails. */
export type Fate = 'pass' | 'lose-reply' | 'swallow' | { error: string };

export interface Line {
  url: string;
  fate: (call: Call) => Fate;
  onReply?: (call: Call, answer: Buffer) => void;
  close(): void;
}

/** Stands between a client and an emulator, as its endpoint or as its HTTP proxy. It forwards to nowhere else. */
export async function openLine(endpoint: () => string): Promise<Line> {
  const relay = async (incoming: IncomingMessage, response: ServerResponse) => {
    const action = String(incoming.headers['x-amz-target'] ?? '').split('.')[1] ?? '';
    const call = { action, request: incoming, body: await buffer(incoming) };
    const fate = line.fate(call);
    if (fate === 'swallow') return;
    if (typeof fate === 'object') {
      response.writeHead(400, { 'content-type': 'application/x-amz-json-1.0' });
      return response.end(JSON.stringify({ __type: fate.error, message: 'refused by the test' }));
    }
    const { expect, ...headers } = incoming.headers;
    const path = incoming.url?.replace(/^http:\/\/[^/]+/, '');
    const outgoing = request(endpoint(), { path, method: incoming.method, headers }).end(call.body);
    response.on('close', () => response.writableEnded || outgoing.destroy());
    const [reply] = (await once(outgoing, 'response')) as [IncomingMessage];
    const body = await buffer(reply);
    line.onReply?.(call, body);
    if (fate === 'lose-reply') return response.destroy();
    response.writeHead(reply.statusCode ?? 502, reply.headers).end(body);
  };
  const server = createServer((incoming, response) => void relay(incoming, response).catch(() => response.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const line: Line = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    fate: () => 'pass',
    close: () => server.close().closeAllConnections(),
  };
  return line;
}
