import type { RunEvent } from '../../shared/run/events.ts';
import { formatTime } from '../../shared/views/words.ts';

/** What a watcher should not miss, as one line. */
export function newsOf(event: RunEvent): string | undefined {
  switch (event.type) {
    case 'node.failed':
      return `${event.node} failed on try ${event.try}: ${event.failure.cause}`;
    case 'node.retry':
      return `${event.node} will be tried again${event.notBeforeUs ? ` at ${formatTime(event.notBeforeUs)}` : ''}`;
    case 'node.stopped':
      return `${event.node} stopped: ${event.reason}`;
    case 'node.late':
      return `${event.node} is late: its deadline was ${formatTime(event.deadlineUs)}`;
    case 'run.halt':
      return `Launching nothing more, because ${event.cause}`;
    case 'run.begin':
    case 'run.resume':
      return undefined;
    default:
      if (!('who' in event)) return undefined;
      return `${event.who}: ${event.type.slice('operator.'.length)} ${event.node ?? 'the run'}${event.reason ? ` (${event.reason})` : ''}`;
  }
}

/** The everyday steps, which a terminal shows as bars. */
export function stepOf(event: RunEvent): string | undefined {
  switch (event.type) {
    case 'node.running':
      return `${event.node} running`;
    case 'node.completed':
      return `${event.node} done`;
    case 'node.abort':
      return event.off ? `${event.node} off` : `${event.node} skipped: ${event.reason}`;
    case 'node.rerun':
      return `${event.node} runs again: ${event.reason}`;
    case 'node.delay':
      return `${event.node} waits: ${event.reason}`;
    case 'node.event':
      return `${event.node} ${event.set ? 'set' : 'cleared'} ${event.name}`;
    case 'node.meter':
      return `${event.node} ${event.name}=${event.value}`;
    case 'node.label':
      return `${event.node} ${event.name}: ${event.text}`;
    default:
      return undefined;
  }
}
