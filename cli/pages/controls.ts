import { Hono } from 'hono';
import { z } from 'zod';
import type { Backend } from '../../shared/services/backend.ts';
import { operate, reload } from '../runs/operate.ts';

const nodes = z.array(z.string());
const flag = z.literal(true).optional();

const order = z.object({
  reason: z.string().trim().max(1000).optional(),
  control: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('cancel'), drain: flag }),
    z.object({ kind: z.enum(['hold', 'release', 'kill', 'complete']), nodes }),
    z.object({ kind: z.literal('rerun'), nodes, downstream: flag }),
    z.object({ kind: z.literal('signal'), node: z.string(), name: z.string().min(1), value: z.string().optional() }),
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
