import type { Report, StatusLine } from '../../protocol/reports.ts';
import type { OpenTry, RunNode } from '../state.ts';
import { addTasks, beginWait } from './asks.ts';
import { about, type Draft } from './draft.ts';
import { fail } from './failure.ts';
import { takeBack } from './recall.ts';

/** A report on a launch that is no longer open, or of a line that has been heard, changes nothing. */
export function takeReport(draft: Draft, report: Report): void {
  const node = draft.state.net.open.get(report.launch);
  const open = node?.progress.open;
  if (!node || !open) return;
  const observedUs = report.atUs;

  switch (report.kind) {
    case 'submitted':
      if (open.line > 0 || open.job === report.job) break;
      draft.emit({ type: 'node.submit', ...about(node), observedUs, job: report.job });
      break;
    case 'delayed':
      if (open.line > 0 || open.delay === report.reason) break;
      draft.emit({ type: 'node.delay', ...about(node), observedUs, reason: report.reason });
      break;
    case 'withdrawn':
      if (open.line === 0) takeBack(draft, node, observedUs);
      break;
    case 'ended':
      takeEnding(draft, node, open, report);
      break;
    default:
      if (report.line > open.line) takeLine(draft, node, open, report, observedUs);
  }
}

function takeLine(draft: Draft, node: RunNode, open: OpenTry, said: StatusLine, observedUs: number): void {
  const { line } = said;
  const cells = about(node);
  switch (said.kind) {
    case 'started': {
      const { job, host } = said;
      if (open.job === undefined) draft.emit({ type: 'node.submit', ...cells, observedUs, job });
      draft.emit({ type: 'node.running', ...cells, observedUs, line, job, host, cpus: open.launch.cpus });
      break;
    }
    case 'event':
      draft.emit({ type: 'node.event', ...cells, observedUs, line, name: said.name, set: said.set });
      break;
    case 'meter':
      draft.emit({ type: 'node.meter', ...cells, observedUs, line, name: said.name, value: said.value });
      break;
    case 'label':
      draft.emit({ type: 'node.label', ...cells, observedUs, line, name: said.name, text: said.text });
      break;
    case 'child':
      draft.emit({ type: 'node.child', ...cells, observedUs, line, command: said.command, text: said.text });
      break;
    case 'add':
      addTasks(draft, node, open.launch.id, said);
      break;
    case 'wait':
      beginWait(draft, node, open.launch.id, said);
      break;
  }
}

function takeEnding(draft: Draft, node: RunNode, open: OpenTry, ending: Extract<Report, { kind: 'ended' }>): void {
  const { failure, exitCode, usage, inputs, sums, atUs: observedUs } = ending;
  const end = { observedUs, job: open.job, host: open.host, cpus: open.launch.cpus, exitCode, usage };
  // A try that was told to stop may have succeeded first, and then its result stands.
  if (!failure) draft.emit({ type: 'node.completed', ...about(node), ...end, inputs, sums });
  else if (open.killer) draft.emit({ type: 'node.stopped', ...about(node), ...end, reason: open.killer });
  else fail(draft, node, failure, end);
}
