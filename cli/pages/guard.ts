import { timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';

/** Any port, since a tunnel's near end may have another. A name that only resolves here is how DNS rebinding looks. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;

/**
 * Other users of this host can reach the port, and so can any site that the browser has open. The token is in each
 * request's address: a cookie would also go to every other port of the host, where anyone may listen.
 */
export function guard(token: string): MiddlewareHandler {
  const expected = Buffer.from(token);
  return async (context, next) => {
    const { host = '', origin } = context.req.header();
    if (!LOOPBACK_HOST.test(host)) return context.text('This page is served only as 127.0.0.1 or localhost.', 403);
    if (origin !== undefined && origin !== `http://${host}`) return context.text('Another site may not ask.', 403);
    const given = Buffer.from(context.req.query('token') ?? '');
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) {
      return context.text('Open the address that "headwater ui" printed. Its token is new at each start.', 401);
    }
    return next();
  };
}
