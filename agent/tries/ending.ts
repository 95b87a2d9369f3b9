import { constants } from 'node:os';
import type { Launch } from '../../shared/protocol/orders.ts';
import type { Ending, Failure, Usage } from '../../shared/protocol/reports.ts';
import { filesOf } from '../spool/record.ts';
import type { Entry } from '../spool/status-lines.ts';

/** The lines of a status file that bear on how its try ended: the last of each kind. */
export type Facts = { [Kind in Entry['kind']]?: Extract<Entry, { kind: Kind }> } & {
  sums?: Record<number, string>;
  completed?: true;
  /** The reason, which may be empty. */
  aborted?: string;
};

export function noteFact(facts: Facts, entry: Entry): void {
  if (entry.kind === 'sum') facts.sums = { ...facts.sums, [entry.output]: entry.sum };
  else if (entry.kind !== 'child') (facts as Record<string, Entry>)[entry.kind] = entry;
  else if (entry.command === 'abort') facts.aborted ??= entry.text;
  else if (entry.command === 'complete') facts.completed = true;
}

/** The ending of a try whose wrapper saw it out. */
export function recordedEnding(launch: Launch, facts: Facts, workdir: string): Ending {
  const ending: Ending = { exitCode: facts.exit?.code, usage: usageOf(facts) };
  const failure = abortOf(facts) ?? commandFailure(launch, facts) ?? fileFailure(launch, facts, workdir);
  if (failure) return { ...ending, failure };

  const { inputs, sums } = facts;
  if (inputs) ending.inputs = byPath(filesOf(launch.inputs), inputs.stamps);
  if (sums) ending.sums = byPath(filesOf(launch.outputs), sums);
  return ending;
}

/** The ending of one that left no exit line. What it did leave says more than the executor's `failure` can. */
export function unrecordedEnding(launch: Launch, facts: Facts, failure: Failure, usage?: Usage): Ending {
  return { failure: abortOf(facts) ?? overtimeOf(launch, facts) ?? failure, usage: usage ?? usageOf(facts) };
}

function abortOf({ aborted }: Facts): Failure | undefined {
  if (aborted === undefined) return undefined;
  return { kind: 'abort', cause: aborted.trim() ? `aborted: ${aborted.trim().replace(/\s+/g, ' ')}` : 'aborted' };
}

function overtimeOf(launch: Launch, { overtime }: Facts): Failure | undefined {
  return overtime && { kind: 'time', cause: `ran past its time limit of ${launch.timeSeconds} s` };
}

const UNREADY: Record<string, string> = {
  setup: "the site's set-up script failed",
  modules: 'its modules could not be loaded',
};

function commandFailure(launch: Launch, facts: Facts): Failure | undefined {
  const code = facts.exit?.code;
  if (facts.completed) return undefined;
  if (facts.overtime) return overtimeOf(launch, facts);
  // A command that is told to stop may exit 0 with its work half done.
  if (facts.interrupted) {
    const signal = `SIG${facts.interrupted.signal}`;
    if (facts.claim?.claim.executor === 'local') return { kind: 'signal', cause: `stopped by ${signal}` };
    return { kind: 'deleted', cause: `the job was deleted from outside (${signal})` };
  }
  if (facts.unready) return { kind: 'exit', cause: UNREADY[facts.unready.step] ?? 'its folder could not be entered' };
  if (!code) return undefined;
  const signal = Object.entries(constants.signals).find(([, number]) => number === code - 128)?.[0];
  if (signal) return { kind: 'signal', cause: `exit code ${code} (${signal})` };
  return { kind: 'exit', cause: `exit code ${code}` };
}

function fileFailure(launch: Launch, { fault }: Facts, workdir: string): Failure | undefined {
  if (!fault) return undefined;
  const { about, error } = fault;
  const path = fault.path.startsWith(`${workdir}/`) ? fault.path.slice(workdir.length + 1) : fault.path;
  if (about === 'folder') return { kind: 'output', cause: `the folder ${path} could not be made: ${error}` };

  const kind = about === 'input' ? 'input' : 'output';
  const declared = Object.entries((kind === 'input' ? launch.inputs : launch.outputs) ?? {});
  const name = declared.find(([, spelled]) => spelled === path || spelled === fault.path)?.[0];
  const subject = name ? `${kind} ${name} (${path})` : `${kind} ${path}`;
  if (about === 'leftover') return { kind, cause: `${subject} was not written by this try: it was there before` };
  return {
    kind,
    cause: error.startsWith('No such file') ? `${subject} is missing` : `${subject} cannot be read: ${error}`,
  };
}

function usageOf({ usage, memory }: Facts): Usage | undefined {
  const times = usage && { wallMs: usage.wallMs, cpuMs: usage.cpuMs };
  return memory ? { ...times, peakMemoryMb: Math.ceil(memory.bytes / 2 ** 20) } : times;
}

function byPath(paths: string[], values: Record<number, string>): Record<string, string> {
  return Object.fromEntries(paths.flatMap((path, index) => (values[index] ? [[path, values[index]]] : [])));
}
