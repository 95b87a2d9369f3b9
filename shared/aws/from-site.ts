import * as z from 'zod/mini';
import type { Seen } from '../protocol/look.ts';
import type { FromSite, SiteHealth } from '../protocol/reports.ts';
import type { Need, Task } from '../workflow/workflow.ts';

/** The cloud adds which site it came from, and when. */
export type Heartbeat = { kind: 'heartbeat' } & Omit<SiteHealth, 'site' | 'heardUs'>;

/** Checks what came from a site's queue, and drops any field that the protocol does not have. */
export function parseFromSite(value: unknown): FromSite | Heartbeat {
  const parsed = message.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new Error(`not a message of a site, at ${parsed.error.issues[0]?.path.join('.') || 'its top'}`);
}

const text = z.string();
const count = z.int().check(z.nonnegative());
const maybe = z.optional;
/** The decider judges what these hold. */
const anObject = <Shape>() => z.custom<Shape>((value) => typeof value === 'object' && value !== null);

// A record schema would drop a file called `__proto__`.
const texts = anObject<Record<string, string>>().check(
  z.refine((value) => Object.values(value).every((each) => typeof each === 'string')),
);

const run = z.object({ id: text.check(z.minLength(1), z.maxLength(200)), uid: text.check(z.regex(/^[\w-]{1,100}$/)) });
const about = { launch: count, atUs: z.number() };
const line = { ...about, line: count };

const failure = z.object({
  kind: z.enum([
    'exit',
    'signal',
    'abort',
    'input',
    'output',
    'memory',
    'time',
    'deleted',
    'stuck',
    'never-started',
    'lost',
    'refused',
  ]),
  cause: text,
  stderr: maybe(text),
});

const report = z.discriminatedUnion('kind', [
  z.object({ ...about, kind: z.literal('submitted'), job: text }),
  z.object({ ...about, kind: z.literal('delayed'), reason: text }),
  z.object({ ...about, kind: z.literal('withdrawn') }),
  z.object({
    ...about,
    kind: z.literal('ended'),
    failure: maybe(failure),
    exitCode: maybe(z.int()),
    inputs: maybe(texts),
    sums: maybe(texts),
    usage: maybe(z.object({ wallMs: maybe(z.number()), cpuMs: maybe(z.number()), peakMemoryMb: maybe(z.number()) })),
  }),
  z.object({ ...line, kind: z.literal('started'), host: text, job: text }),
  z.object({ ...line, kind: z.literal('event'), name: text, set: z.boolean() }),
  z.object({ ...line, kind: z.literal('meter'), name: text, value: z.number() }),
  z.object({ ...line, kind: z.literal('label'), name: text, text }),
  z.object({ ...line, kind: z.literal('child'), command: z.enum(['init', 'complete', 'abort', 'msg']), text }),
  z.object({ ...line, kind: z.literal('add'), ask: text, tasks: z.array(anObject<Task>()) }),
  z.object({ ...line, kind: z.literal('wait'), ask: text, needs: z.array(anObject<Need>()) }),
]);

const brief = text.check(z.maxLength(2000));

const message = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('heartbeat'), host: brief, executor: brief, trouble: maybe(brief) }),
  z.object({ kind: z.literal('hello'), run, nonce: brief, host: brief }),
  z.object({
    kind: z.literal('batch'),
    run,
    session: count,
    number: count,
    reports: z.array(report),
    seen: maybe(z.object({ id: count, sheets: anObject<Seen['sheets']>(), files: anObject<Seen['files']>() })),
    found: maybe(z.array(text)),
  }),
]);
