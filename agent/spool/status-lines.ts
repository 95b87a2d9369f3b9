import type { FileStamp, FileSum } from '../../shared/protocol/look.ts';
import type { Claim } from '../executors/executor.ts';
import { stampOfStat } from './stamp.ts';

/**
 * Starts each line of a status file, whose fields are separated by tabs. A write that a full disk cut short is followed
 * by the next line's mark, and so is never mistaken for a whole one.
 */
export const MARK = '\x1e';

export type ChildCommand = 'init' | 'complete' | 'abort' | 'msg';

export type Entry =
  | { kind: 'claim'; atUs: number; claim: Claim }
  | { kind: 'withdrawn' }
  | { kind: 'inputs'; stamps: FileStamp[] }
  | { kind: 'unready'; step: string }
  | { kind: 'interrupted'; signal: string }
  | { kind: 'overtime' }
  | { kind: 'memory'; bytes: number }
  | { kind: 'usage'; wallMs: number; cpuMs: number }
  | { kind: 'sum'; output: number; sum: FileSum }
  | { kind: 'fault'; about: string; path: string; error: string }
  /** It has no code if the command never started. */
  | { kind: 'exit'; atUs: number; code?: number }
  | { kind: 'event'; atUs: number; name: string; set: boolean }
  | { kind: 'meter'; atUs: number; name: string; value: number }
  | { kind: 'label'; atUs: number; name: string; text: string }
  | { kind: 'child'; atUs: number; command: ChildCommand; text: string }
  | Ask;

/** `file` is the one that was added. */
export type Ask = { kind: 'add' | 'wait'; atUs: number; ask: string; sum: FileSum; file: string };

/** Parses the whole lines at the start of `bytes`. One that says nothing is `undefined`, and keeps its number. */
export function parseStatus(bytes: Buffer): { entries: (Entry | undefined)[]; length: number } {
  // NFS can show a file's new length before its new bytes, as zeros.
  const hole = bytes.indexOf(0);
  const length = bytes.lastIndexOf(10, hole < 0 ? undefined : hole) + 1;
  const lines = length === 0 ? [] : bytes.toString('utf8', 0, length - 1).split('\n');
  return { entries: lines.map(parseLine), length };
}

function parseLine(line: string): Entry | undefined {
  const start = line.lastIndexOf(MARK);
  if (start < 0) return undefined;
  const [kind, ...fields] = line.slice(start + 1).split('\t');
  const [first = '', second = '', third = ''] = fields;
  switch (kind) {
    case 'withdrawn':
    case 'overtime':
      return { kind };
    case 'inputs':
      return { kind, stamps: fields.map(stampOfStat) };
    case 'unready':
      return { kind, step: first };
    case 'interrupted':
      return { kind, signal: first };
    case 'memory':
      return { kind, bytes: /^\d{1,18}$/.test(first) ? Number(first) : 0 };
    case 'usage':
      return { kind, wallMs: scaled(first, 1e3) || 0, cpuMs: scaled(second, 1e3) + scaled(third, 1e3) || 0 };
    case 'sum':
      return { kind, output: Number(first), sum: second };
    case 'fault':
      return { kind, about: first, path: second, error: third };
    default: {
      const atUs = scaled(first, 1e6);
      return Number.isSafeInteger(atUs) ? parseTimed(kind, atUs, fields.slice(1)) : undefined;
    }
  }
}

function parseTimed(kind: string | undefined, atUs: number, fields: string[]): Entry | undefined {
  const [first = '', second = '', third = ''] = fields;
  switch (kind) {
    case 'claim':
      return parseClaim(atUs, fields);
    case 'exit':
      if (first === '') return { kind, atUs };
      return /^\d{1,3}$/.test(first) ? { kind, atUs, code: Number(first) } : undefined;
    case 'event':
      return { kind, atUs, name: unescaped(first), set: second !== 'clear' };
    case 'meter':
      return /^[-+]?\d{1,15}$/.test(second) ? { kind, atUs, name: unescaped(first), value: Number(second) } : undefined;
    case 'label':
      return { kind, atUs, name: unescaped(first), text: unescaped(second) };
    case 'child':
      if (first !== 'init' && first !== 'complete' && first !== 'abort' && first !== 'msg') return undefined;
      return { kind, atUs, command: first, text: unescaped(second) };
    case 'add':
    case 'wait':
      return isAskId(first) ? { kind, atUs, ask: first, sum: second, file: unescaped(third) } : undefined;
    default:
      return undefined;
  }
}

function parseClaim(atUs: number, fields: string[]): Entry | undefined {
  const [group, job = '', executor, host = '', bootId = '', pid, started = ''] = fields;
  if (executor !== 'local' && executor !== 'sge' && executor !== 'slurm') return undefined;
  const claim: Claim = { executor, job, host, bootId, group: Number(group), wrapper: { pid: Number(pid), started } };
  // Signals are sent to this group, and to `kill` the groups 0 and 1 mean far more.
  return claim.group > 1 && claim.wrapper.pid > 0 ? { kind: 'claim', atUs, claim } : undefined;
}

/** It becomes part of a file's name. */
function isAskId(text: string): boolean {
  return /^[\d-]{1,40}$/.test(text);
}

/** Bash writes seconds with the locale's decimal mark. */
function scaled(seconds: string, factor: number): number {
  return /^\d{1,12}([.,]\d+)?$/.test(seconds) ? Math.round(Number(seconds.replace(',', '.')) * factor) : Number.NaN;
}

function unescaped(field: string): string {
  return field.replace(/\\(.)/g, (_, letter: string) => (letter === 'n' ? '\n' : letter === 't' ? '\t' : letter));
}
