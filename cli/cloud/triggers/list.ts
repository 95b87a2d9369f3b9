import { s3Registry } from '../../../shared/aws/triggers/registry.ts';
import { formatTimestamp } from '../../../shared/trace/timestamp.ts';
import { describeSource, type Pushed } from '../../../shared/triggers/pushed.ts';
import { formatTime } from '../../../shared/views/words.ts';
import { printJson, printLines } from '../../terminal/print.ts';
import { alignColumns } from '../../terminal/table.ts';
import { connect } from '../connect.ts';

export async function listWorkflows(stack: string, { json }: { json?: true }): Promise<void> {
  const all = await s3Registry((await connect(stack)).bucket).all();
  if (json) return printJson(all.map(viewOf));
  if (all.length === 0) process.stderr.write('No workflows yet. "headwater push FILE" registers one.\n');
  else await printLines(alignColumns([['WORKFLOW', 'SITE', 'PUSHED', 'BY', 'STARTS ON'], ...all.flatMap(rowsOf)]));
}

function viewOf({ workflow, digest, site, given, who, pushedUs }: Pushed) {
  const triggers = (workflow.triggers ?? []).map(({ source }) => source);
  return { name: workflow.name, site, digest, pushedAt: formatTimestamp(pushedUs), who, params: given, triggers };
}

function rowsOf({ workflow, site, who, pushedUs }: Pushed): string[][] {
  const [first = 'request', ...others] = (workflow.triggers ?? []).map(({ source }) => describeSource(source));
  return [[workflow.name, site, formatTime(pushedUs), who, first], ...others.map((other) => ['', '', '', '', other])];
}
