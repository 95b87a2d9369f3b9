import type { Commit } from '../run/events.ts';
import { noticesOf } from '../run/notices.ts';
import { holdsOrder, orderOf } from '../run/orders.ts';
import type { Notifier, Sites } from './ports.ts';

export function needsDispatch(commit: Commit): boolean {
  return holdsOrder(commit.events) || noticesOf(commit).length > 0;
}

/** Sends what a commit asks of the site and what it has to tell people. It may be repeated, or come out of turn. */
export async function dispatch(
  { sites, notifier }: { sites: Sites; notifier: Notifier },
  commit: Commit,
): Promise<void> {
  const order = orderOf(commit);
  if (order) await sites.send(commit.summary.site, order);
  const notices = noticesOf(commit);
  if (notices.length > 0) await notifier.notify(notices);
}
