import type { Commit, NodeEvent, OperatorEvent, RunEvent } from '../../run/events.ts';
import { twoDigits } from '../words.ts';
import { ecflowPathOf } from './path.ts';

/** A command to the server, or a node's change of state. */
type Entry = ['MSG' | 'LOG', string];

/** Renders a run's commits, given in order from the first, as the log of an ecFlow 5 server whose clock is UTC. */
export function createEcflowWriter(): (commit: Commit) => string {
  let user = '';
  /** The nodes that are running, each with the reason that it gave `abort`, if it did. */
  const active = new Map<string, string | undefined>();

  function nodeEntries(event: NodeEvent, path: string): Entry[] {
    switch (event.type) {
      case 'node.create':
        return [['LOG', ` submitted: ${path}`]];
      // Every ecFlow job calls init and then complete or abort, so the readers of its logs time jobs by them.
      case 'node.running':
        active.set(event.node, undefined);
        return [
          ['MSG', `chd:init ${path}`],
          ['LOG', ` active: ${path}`],
        ];
      case 'node.completed':
        return [...ending(event.node, `chd:complete ${path}`), ['LOG', ` complete: ${path}`]];
      case 'node.failed':
      case 'node.stopped': {
        const cause = event.type === 'node.failed' ? event.failure.cause : event.reason;
        // The server keeps semicolons out of a reason.
        const reason = (active.get(event.node) ?? cause).replaceAll(';', ' ');
        const state: Entry = ['LOG', ` aborted: ${path} try-no: ${event.try ?? 0} reason: ${reason || cause}`];
        return [...ending(event.node, `chd:abort ${path}  ${reason}`), state];
      }
      case 'node.event':
        return [signal(event, `event ${event.name}`, event.set ? '1' : '0', path)];
      case 'node.meter':
        return [signal(event, `meter ${event.name}`, String(event.value), path)];
      case 'node.label':
        return [signal(event, `label ${event.name}`, `'${event.text}'`, path)];
      case 'node.child':
        if (event.command === 'abort') active.set(event.node, active.get(event.node) ?? event.text);
        return event.command === 'msg' ? [['MSG', `--msg=${event.text} :${user}`]] : [];
      case 'node.reuse':
        return [['LOG', ` complete: ${path}`]];
      case 'node.abort':
        return event.off ? [['LOG', ` complete: ${path}`]] : [];
      case 'node.add':
      case 'node.retry':
      case 'node.rerun':
      case 'node.reset':
      case 'node.withdraw':
        return [['LOG', ` queued: ${path}`]];
      default:
        return [];
    }
  }

  function ending(node: string, command: string): Entry[] {
    return active.delete(node) ? [['MSG', command]] : [];
  }

  function signal({ line }: { line?: number }, subject: string, value: string, path: string): Entry {
    return [
      'MSG',
      line === undefined ? `--alter change ${subject} ${value} ${path} :${user}` : `chd:${subject} ${value} ${path}`,
    ];
  }

  function entriesOf(event: RunEvent, suite: string): Entry[] {
    if ('who' in event) user = event.who;
    if (event.type === 'run.begin' || event.type === 'run.resume') return [['MSG', `--begin=${suite} :${user}`]];
    if (event.type === 'run.end')
      return [['LOG', ` ${event.status === 'finished' ? 'complete' : 'aborted'}: /${suite}`]];
    if ('who' in event) return operatorEntries(event, event.node ? ecflowPathOf(suite, event.node) : `/${suite}`);
    return 'node' in event ? nodeEntries(event, ecflowPathOf(suite, event.node)) : [];
  }

  return ({ events, atUs, summary }) =>
    events
      .flatMap((event, index) => entriesOf(event, summary.workflow).map((entry) => formatEntry(entry, atUs + index)))
      .join('');
}

const OPERATOR_COMMANDS: Record<OperatorEvent['type'], string | undefined> = {
  'operator.cancel': '--kill',
  'operator.kill': '--kill',
  'operator.hold': '--suspend',
  'operator.release': '--resume',
  'operator.rerun': '--requeue force',
  'operator.complete': '--force=complete',
  'operator.reload': '--replace',
  // The signal's own event says more.
  'operator.signal': undefined,
};

function operatorEntries({ type, who }: OperatorEvent, path: string): Entry[] {
  const command = OPERATOR_COMMANDS[type];
  return command ? [['MSG', `${command} ${path} :${who}`]] : [];
}

/** A line break becomes a space, so that no label can pass for a record. */
function formatEntry([kind, text]: Entry, atUs: number): string {
  const at = new Date(atUs / 1000);
  const time = [at.getUTCHours(), at.getUTCMinutes(), at.getUTCSeconds()].map(twoDigits).join(':');
  return `${kind}:[${time} ${at.getUTCDate()}.${at.getUTCMonth() + 1}.${at.getUTCFullYear()}] ${text.replace(/[\r\n]/g, ' ')}\n`;
}
