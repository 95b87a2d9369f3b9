import type { Notice } from '../protocol/commands.ts';
import { plural } from '../views/words.ts';
import type { Commit, RunEvent } from './events.ts';
import { listed } from './listed.ts';

/** At most one of each kind for a commit, so that a thousand nodes that fail together do not send a thousand. */
export function noticesOf({ events, summary }: Commit): Notice[] {
  if (!events.some(({ type }) => type === 'node.failed' || type === 'node.late' || type === 'run.end')) return [];
  const { run, site, attempt, notify = [] } = summary;
  const notices: Notice[] = [];
  const tell = (on: Notice['on'], subject: string, lines: string[], node?: string): void => {
    const text = [`Run ${run.id} (${summary.workflow}), attempt ${attempt}, on site ${site}.`, ...lines].join('\n');
    notices.push({ on, run: run.id, site, attempt, node, wanted: notify.includes(on), subject, text });
  };
  const tellOfNodes = (on: Notice['on'], verb: string, nodes: { node: string; detail: string }[]): void => {
    if (nodes.length === 0) return;
    const lines = nodes.slice(0, MAX_NODES_DESCRIBED).map(({ node, detail }) => `${node}: ${detail}`);
    tell(on, `${run.id}: ${listed(nodes.map(({ node }) => node))} ${verb}`, lines, nodes[0]?.node);
  };

  tellOfNodes('failed', 'failed', events.flatMap(finalFailure));
  tellOfNodes('late', 'ran late', events.flatMap(lateness));
  const end = events.at(-1);
  if (end?.type === 'run.end') {
    const on = end.status === 'finished' ? 'finished' : 'failed';
    tell(on, `${run.id} ${end.status}`, [end.refusal ?? `It ended with ${plural(end.errors, 'error')}.`]);
  }
  return notices;
}

const MAX_NODES_DESCRIBED = 20;

function finalFailure(event: RunEvent, index: number, events: RunEvent[]) {
  if (event.type !== 'node.failed' || events[index + 1]?.type === 'node.retry') return [];
  return [{ node: event.node, detail: event.failure.cause }];
}

function lateness(event: RunEvent) {
  if (event.type !== 'node.late') return [];
  return [{ node: event.node, detail: `not done by ${new Date(event.deadlineUs / 1000).toISOString()}` }];
}
