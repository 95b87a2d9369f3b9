import type { Launch, Order, Ping, Sync } from '../protocol/orders.ts';
import { type Commit, hasEnded, type RunEvent, type Summary } from './events.ts';
import type { RunState } from './state.ts';
import { textIdsOf } from './texts.ts';

const REPLANS = new Set<RunEvent['type']>(['run.begin', 'run.resume', 'operator.reload', 'plan.options']);
const ORDERS = new Set<RunEvent['type']>([
  ...REPLANS,
  ...(['node.create', 'launch.recall', 'launch.answer', 'site.look', 'site.watch', 'run.end'] as const),
]);

export function holdsOrder(events: RunEvent[]): boolean {
  return events.some(({ type }) => ORDERS.has(type));
}

export function orderOf({ events, summary }: Commit): Order | undefined {
  if (!holdsOrder(events)) return undefined;
  const order: Order = { ...pingOf(summary), kind: 'order' };
  if (hasEnded(summary.status)) return { ...order, ended: true };
  // The sync that follows brings the work, so it is not sent twice.
  if (events.some(({ type }) => REPLANS.has(type))) return { ...order, replanned: true };

  for (const event of events) addTo(order, event);
  return order;
}

function addTo(order: Order, event: RunEvent): void {
  switch (event.type) {
    case 'text.send':
      order.texts ??= {};
      order.texts[event.id] = event.text;
      break;
    case 'node.create':
      order.launches ??= [];
      order.launches.push(event.launch);
      break;
    case 'launch.recall': {
      const list = event.killer ? 'kill' : 'withdraw';
      order[list] = (order[list] ?? []).concat(event.launches);
      break;
    }
    case 'launch.answer':
      order.answers ??= [];
      order.answers.push(event.answer);
      break;
    case 'site.look':
      order.look = event.look;
      break;
    case 'site.watch':
      order.watch = event.paths;
      break;
  }
}

export function pingOf({ run, orders, heard }: Pick<Summary, 'run' | 'orders' | 'heard'>): Ping {
  return { kind: 'ping', run, number: orders, heard };
}

export function syncOf({ facts, net, texts, sent, files }: RunState, nonce: string): Sync {
  const { run, heard, orders, definition, options } = facts;
  const info = {
    workflow: definition.workflow,
    workdir: net.graph.workdir,
    executor: options.executor,
    files: facts.files,
  };
  const sync: Sync = { kind: 'sync', run, nonce, session: heard.session, number: orders, info };
  if (hasEnded(facts.status)) return { ...sync, ended: true };

  const open = [...net.open.values()].flatMap(({ progress }) => progress.open ?? []);
  const launches = open.map(({ launch }) => launch).sort(byId);
  const recalled = (how: string) => open.filter(({ recall }) => recall === how).map(({ launch }) => launch.id);
  const textIds = new Set([...sent, ...launches.flatMap(textIdsOf)]);
  return {
    ...sync,
    texts: Object.fromEntries([...textIds].map((id) => [id, texts.get(id) ?? ''])),
    launches,
    lines: Object.fromEntries(open.filter(({ line }) => line > 0).map(({ launch, line }) => [launch.id, line])),
    withdraw: recalled('withdraw'),
    kill: recalled('kill'),
    answers: open.flatMap(({ answers }) => answers ?? []),
    look: facts.look?.look,
    watch: [...files].filter(([, status]) => status === 'watched').map(([path]) => path),
  };
}

function byId(one: Launch, other: Launch): number {
  return one.id - other.id;
}
