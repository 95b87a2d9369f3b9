import { fstatSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { FORMAT } from '../run/events.ts';
import { numbersIn, withFile } from './durable.ts';

/** The first line of a segment. It fixes how much of the one before counts, whatever a deposed owner adds to that. */
export interface Header {
  format: number;
  previous?: { segment: number; length: number };
}

export interface Segment {
  number: number;
  path: string;
  /** Where its commits start, and for all but the last segment, where they end. */
  start: number;
  end?: number;
}

const NEWLINE = 10;
const PREFIX = '{"crc":"00000000","data":';
const SUFFIX = '}\n';
const CRC_AT = '{"crc":"'.length;

export function segmentPath(folder: string, number: number): string {
  return join(folder, `${number}.jsonl`);
}

/** The segments that count, oldest first: the highest, and those that it leads back through. */
export function segmentsOf(folder: string): Segment[] {
  const segments: Segment[] = [];
  const highest = numbersIn(folder).at(-1);
  let next: { segment: number; length?: number } | undefined = highest === undefined ? undefined : { segment: highest };
  while (next) {
    const path = segmentPath(folder, next.segment);
    const opening = withFile(path, 'r', (descriptor) => readRange(descriptor, 0, 512));
    const start = opening.indexOf(NEWLINE) + 1;
    const { format, previous } = decodeLine<Header>(opening.subarray(0, start), path, 0);
    if (format > FORMAT) throw new Error(`${path} is in format ${format}. Upgrade Headwater to open it.`);
    segments.unshift({ number: next.segment, path, start, end: next.length });
    next = previous;
  }
  return segments;
}

export function encodeLine(data: unknown): Buffer {
  const line = Buffer.from(`${PREFIX}${JSON.stringify(data)}${SUFFIX}`);
  line.write(crcOf(line), CRC_AT, 'latin1');
  return line;
}

/** A whole line has been written in full, so one that does not match its checksum is damage, not a cut. */
export function decodeLine<Data>(line: Buffer, path: string, offset: number): Data {
  if (line.toString('latin1', CRC_AT, CRC_AT + 8) !== crcOf(line))
    throw damage(path, offset, 'a line fails its checksum');
  return JSON.parse(line.toString('utf8', PREFIX.length, line.length - SUFFIX.length));
}

export function damage(path: string, offset: number, what: string): Error {
  return new Error(
    `${path} is damaged at byte ${offset}: ${what}.\n  Nothing was skipped or changed. Restore the file from a backup, or start a new run.`,
  );
}

const PAGE_BYTES = 1 << 20;

/** Whole lines from `offset` on: about a page of them, or one longer line. None at the end, or before a cut line. */
export function readLines(segment: Segment, offset: number): Buffer[] {
  return withFile(segment.path, 'r', (descriptor) => {
    const end = endOf(segment, descriptor);
    for (let size = PAGE_BYTES; ; size *= 4) {
      const lines = splitLines(readRange(descriptor, offset, Math.min(end, offset + size)));
      if (lines.length > 0) return lines;
      if (offset + size < end) continue;
      if (segment.end !== undefined && offset < end) throw damage(segment.path, offset, 'a line has lost its end');
      return [];
    }
  });
}

/** The last whole line after the header, and where it starts. */
export function lastLine(segment: Segment): { line: Buffer; offset: number } | undefined {
  return withFile(segment.path, 'r', (descriptor) => {
    const end = endOf(segment, descriptor);
    for (let size = 8192; ; size *= 8) {
      const from = Math.max(segment.start, end - size);
      const lines = splitLines(readRange(descriptor, from, end));
      const line = lines.at(-1);
      // The first of them may be only the end of a line.
      if (line && (lines.length > 1 || from === segment.start)) {
        return { line, offset: lines.slice(0, -1).reduce((offset, { length }) => offset + length, from) };
      }
      if (from === segment.start) return undefined;
    }
  });
}

function endOf({ path, end }: Segment, descriptor: number): number {
  const { size } = fstatSync(descriptor);
  if (end !== undefined && size < end) throw damage(path, size, `it should go on to byte ${end}`);
  return end ?? size;
}

function splitLines(bytes: Buffer): Buffer[] {
  const lines = [];
  for (let start = 0, end = bytes.indexOf(NEWLINE); end >= 0; start = end + 1, end = bytes.indexOf(NEWLINE, start)) {
    lines.push(bytes.subarray(start, end + 1));
  }
  return lines;
}

function readRange(descriptor: number, from: number, to: number): Buffer {
  const bytes = Buffer.allocUnsafe(Math.max(0, to - from));
  return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, from));
}

function crcOf(line: Buffer): string {
  return crc32(line.subarray(CRC_AT + 8))
    .toString(16)
    .padStart(8, '0');
}
