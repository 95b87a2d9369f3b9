import * as z from 'zod/mini';

const integer = z.pipe(z.coerce.number(), z.int());
const positive = integer.check(z.positive());
const text = z.optional(z.string());

/** What any view may be asked with. Each takes what applies to it. */
export const query = z.object({
  from: z._default(integer.check(z.nonnegative()), 0),
  count: z._default(positive.check(z.maximum(1000)), 100),
  at: z.optional(positive),
  attempt: z.optional(positive),
  by: z.optional(z.enum(['nodes', 'critical', 'tasks'])),
  node: z._default(z.string(), ''),
  search: text,
  status: text,
  box: text,
  axis: text,
});

export const outputQuery = z.object({
  launch: positive,
  stream: z.enum(['stdout', 'stderr']),
  offset: integer,
  maxBytes: positive.check(z.maximum(1 << 20)),
});

export type Asked = z.infer<typeof query>;
