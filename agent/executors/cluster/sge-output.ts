import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { megabytesOf, millisecondsOf } from './figures.ts';
import { parseRanges } from './ranges.ts';
import type { Account, Listed } from './scheduler.ts';

const xml = new XMLParser({ parseTagValue: false, processEntities: false });

/** Reads `qstat -xml`. Output that is empty or cut short throws, so that it is never taken for an empty queue. */
export function parseListing(output: string): Listed[] {
  // A site's notices may come before and after it.
  const document = /<job_info[\s>][\s\S]*<\/job_info>/.exec(output)?.[0];
  if (!document || XMLValidator.validate(document) !== true) throw new Error('qstat gave no whole listing');

  // Job by job: the tree of a whole listing of 10,000 would double the agent's memory.
  const jobs: Listed[] = [];
  for (const [job] of document.matchAll(/<job_list[\s>][\s\S]*?<\/job_list>/g)) {
    const { JB_job_number: id, JB_name: name, state, tasks } = xml.parse(job).job_list;
    if (!id || !name || !state) throw new Error('qstat listed a job with no number, name or state');
    if (tasks) jobs.push({ id, name, indexes: parseRanges(tasks), state: stateOf(state), detail: state });
  }
  return jobs;
}

function stateOf(letters: string): Listed['state'] {
  if (letters.includes('E')) return 'stuck';
  return letters.includes('q') ? 'waiting' : 'running';
}

/** Reads `qstat -j`. Its XML form exits 0 on errors, and is malformed for a job that has gone. */
export function parseReason(output: string, { state, indexes }: Listed): string | undefined {
  if (state === 'stuck') {
    const errors = [...output.matchAll(/^error reason\s+(\d+):\s+(?:.*?\[\d+:\d+\]: )?(?:error: )?(.*)$/gm)];
    return (errors.find((error) => indexes.includes(Number(error[1]))) ?? errors[0])?.[2];
  }
  const lines = /^scheduling info:(.*(?:\n[ \t].*)*)/m.exec(output)?.[1]?.split('\n') ?? [];
  // A large cluster gives a line for each queue instance that is full, before those about the job itself.
  const reasons = lines.map((line) => line.trim()).filter((line) => line && !/is turned off/.test(line));
  return reasons.slice(-3).join('; ') || undefined;
}

/** Reads `qacct -j`. Job ids come round again, so the name must match too. An element's last record wins. */
export function parseAccounting(output: string, name: string): Map<number, Account> {
  const records = output
    .split(/^=+$/m)
    .map((record) => new Map([...record.matchAll(/^(\w+) +(.*)$/gm)].map(([, key, value]) => [key, value?.trim()])))
    .filter((fields) => fields.get('jobname') === name);
  return new Map(records.map((fields) => [Number(fields.get('taskid')) || 1, accountOf((key) => fields.get(key))]));
}

function accountOf(field: (key: string) => string | undefined): Account {
  const usage = {
    wallMs: millisecondsOf(field('ru_wallclock')),
    cpuMs: millisecondsOf(field('cpu')),
    peakMemoryMb: megabytesOf(field('maxvmem')),
  };
  const deleter = field('deleted_by') ?? 'NONE';
  if (deleter !== 'NONE') return { end: 'deleted', text: `deleted by ${deleter}`, usage };
  const [failed = '0', status = '0'] = [field('failed'), field('exit_status')];
  const text = `failed ${failed}, exit status ${status}`.replace(/\s+/g, ' ');
  return { end: endOf(Number.parseInt(failed, 10), Number.parseInt(status, 10)), text, usage };
}

/** The codes are in sge_status(5), but for 44, 46 and 47, which are Univa's. */
function endOf(failed: number, exitStatus: number): Account['end'] {
  if (failed === 0) return exitStatus === 137 ? 'killed' : 'exited';
  if (failed === 37) return 'limit';
  if (failed === 44) return 'time';
  if (failed === 46 || failed === 47) return 'memory';
  if (failed !== 100) return 'failed';
  // A soft limit of time sends SIGUSR1, and one of memory SIGXCPU.
  if (exitStatus === 138) return 'time';
  return exitStatus === 152 ? 'limit' : 'killed';
}
