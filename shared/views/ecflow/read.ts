import { formatRow, type TraceRow } from '../../trace/schema.ts';
import { formatTimestamp } from '../../trace/timestamp.ts';
import { splitNodeId } from '../../workflow/graph.ts';
import type { StampClock } from './clock.ts';
import { parseRecord } from './record.ts';

export interface EcflowReader {
  /** Takes the next line, without its ending, and returns the trace's lines that are then certain. */
  read(line: string): string;
  end(): string;
  /** `others` are lines that gave no row. `stamped` are those in the form of ecFlow's records. Blank lines are neither. */
  readonly counts: { rows: number; others: number; stamped: number };
}

const STAMP = /^\s*(?:MSG|LOG|ERR|WAR|DBG|OTH):\[(\d{1,2}:\d\d:\d\d \d{1,2}\.\d{1,2}\.\d{4})\] ?/;
/** A server that died in mid-line leaves its last record run together with its successor's first. */
const NEXT_RECORD = /(?:MSG|LOG|ERR|WAR|DBG|OTH):\[\d{1,2}:\d\d:\d\d \d/;
const MAX_LABEL_LINES = 100;

/** Turns an ecFlow 4 or 5 log into trace rows, one for each record. */
export function createEcflowReader(clock: StampClock): EcflowReader {
  const counts = { rows: 0, others: 0, stamped: 0 };
  /** An init, complete or abort, until the next record shows whether the server logged the change of state too. */
  let command: TraceRow | undefined;
  /** The server gives each line of a label a stamp of its own. */
  let label: string[] = [];

  function release(next?: TraceRow): string {
    if (!command) return '';
    const row = command;
    command = undefined;
    // As in our own trace, the command is then a `node.child`, and the change of state is counted once.
    if (next && next.name === undefined && next.node_id === row.node_id && next.event === row.event) {
      Object.assign(row, { level: 'INFO', event: 'node.child', status: 'running', error: undefined });
    }
    return formatRow(row);
  }

  function accept(row: TraceRow, timeUs: number): string {
    const path = String(row.node_id);
    const { task, key } = splitNodeId(path);
    row.timestamp = formatTimestamp(timeUs);
    row.node_name = task.slice(task.lastIndexOf('/') + 1);
    row.sample_id = key;
    counts.rows++;
    const earlier = release(row);
    if (row.name === undefined || isSignal(row)) return earlier + formatRow(row);
    command = row;
    return earlier;
  }

  function dropLabel(): void {
    counts.others += label.length;
    label = [];
  }

  function readRecord(stamp: string, text: string): string {
    let row = parseRecord(text.trim());
    if (label.length > 0) {
      if (row || text.startsWith('chd:') || label.length === MAX_LABEL_LINES) dropLabel();
      else row = parseRecord([...label, text].join('\n').trimEnd());
    }
    if (!row && (label.length > 0 || text.startsWith('chd:label '))) {
      label.push(text.trimEnd());
      return '';
    }
    if (label.length > 0) label = [];
    const timeUs = row && clock.timeOf(stamp);
    if (row && timeUs !== undefined) return accept(row, timeUs);
    clock.learn(stamp, text);
    counts.others++;
    return '';
  }

  function read(line: string): string {
    let rows = '';
    for (let rest = line; rest.trim() !== ''; ) {
      const stamp = STAMP.exec(rest);
      const text = stamp ? rest.slice(stamp[0].length) : rest;
      const cut = isWholeLabel(text) ? -1 : text.search(NEXT_RECORD);
      if (stamp) rows += readRecord(stamp[1] ?? '', cut < 0 ? text : text.slice(0, cut));
      counts[stamp ? 'stamped' : 'others']++;
      // Text that only looks like the start of a record must not be read again and again.
      rest = cut < 0 || (cut === 0 && !stamp) ? '' : text.slice(cut);
    }
    return rows;
  }

  return {
    counts,
    read,
    end() {
      dropLabel();
      return release();
    },
  };
}

function isSignal({ event }: TraceRow): boolean {
  return event === 'node.event' || event === 'node.meter' || event === 'node.label';
}

/** A label may quote a log. */
function isWholeLabel(text: string): boolean {
  return text.startsWith('chd:label ') && parseRecord(text.trim()) !== undefined;
}
