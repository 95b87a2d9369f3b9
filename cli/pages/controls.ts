import { Hono } from 'hono';
import * as z from 'zod/mini';
import type { Backend } from '../../shared/services/backend.ts';
import { operate, reload } from '../runs/operate.ts';

const nodes = z.array(z.string());
const flag = z.optional(z.literal(true));

const order = z.object({
  reason: z.optional(z.string().check(z.trim(), z.maxLength(1000))),
  control: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('cancel'), drain: flag }),
    z.object({ kind: z.enum(['hold', 'release', 'kill', 'complete']), nodes }),
    z.object({ kind: z.literal('rerun'), nodes, downstream: flag }),
    z.object({
      kind: z.literal('signal'),
      node: z.string(),
      name: z.string().check(z.minLength(1)),
      value: z.optional(z.string()),
    }),
    z.object({ kind: z.literal('reload') }),
  ]),
});

export type ControlOrder = z.infer<typeof order>;

export function controlRoutes(backend: Backend): Hono {
  return new Hono().post('/runs/:run/control', async (context) => {
    const runId = context.req.param('run');
    const { control, reason } = order.parse(await context.req.json().catch(() => undefined));
    const why = reason || undefined;
    const done =
      control.kind === 'reload' ? reload(backend, runId, undefined, why) : operate(backend, runId, control, why);
    return context.json(await done);
  });
}
