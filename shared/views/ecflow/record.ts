import type { TraceRow } from '../../trace/schema.ts';

/** A node's path starts with a slash. ecFlow allows no space in it, but the key of one of our nodes may hold some. */
const PATH = String.raw`(/[^\s[]*(?:\[.*?\])?)`;

const LIFE = new RegExp(String.raw`^chd:(init|complete|abort)\s+${PATH}(?:\s+(.*))?$`, 's');
const EVENT = new RegExp(String.raw`^chd:event\s+(\S+)\s+(?:([01])\s+)?${PATH}$`);
const METER = new RegExp(String.raw`^chd:meter\s+(\S+)\s+(-?\d+)\s+${PATH}$`);
const LABEL = new RegExp(String.raw`^chd:label\s+(\S+)\s+'(.*)'\s+${PATH}$`, 's');
const STATE = new RegExp(String.raw`^([a-z]+):\s+${PATH}(?:\s+try-no:\s*(\d+))?(?:\s+reason:\s*(.*)|\s.*)?$`, 's');

const STATES = new Map<string, Pick<TraceRow, 'level' | 'event' | 'status'>>([
  ['queued', { level: 'INFO', event: 'node.reset', status: 'pending' }],
  ['unknown', { level: 'INFO', event: 'node.reset', status: 'pending' }],
  ['submitted', { level: 'INFO', event: 'node.submit', status: 'submitted' }],
  ['active', { level: 'INFO', event: 'node.running', status: 'running' }],
  ['complete', { level: 'INFO', event: 'node.completed', status: 'done' }],
  ['aborted', { level: 'ERROR', event: 'node.failed', status: 'failed' }],
]);

const STATE_AFTER: Record<string, string> = { init: 'active', complete: 'complete', abort: 'aborted' };

/** What follows a record's stamp, as a row with no time. A record that is no child command or change of state has none. */
export function parseRecord(text: string): TraceRow | undefined {
  if (!text.startsWith('chd:')) {
    const [, state = '', path, tryNumber, reason] = STATE.exec(text) ?? [];
    const row = stateRow(state, path, reason);
    if (row) row.try = tryNumber;
    return row;
  }
  const life = LIFE.exec(text);
  if (life) {
    const [, command = '', path, rest] = life;
    const reason = command === 'abort' ? rest : undefined;
    return Object.assign(stateRow(STATE_AFTER[command] ?? '', path, reason) as TraceRow, {
      name: command,
      value: reason,
    });
  }
  const event = EVENT.exec(text);
  if (event) return signalRow('node.event', event, event[2] === '0' ? 'clear' : 'set');
  const meter = METER.exec(text);
  if (meter) return signalRow('node.meter', meter, meter[2]);
  const label = LABEL.exec(text);
  return label ? signalRow('node.label', label, label[2]) : undefined;
}

function stateRow(state: string, path: string | undefined, error: string | undefined): TraceRow | undefined {
  const known = STATES.get(state);
  return known && { level: known.level, event: known.event, status: known.status, node_id: path, error };
}

function signalRow(event: string, [, name, , path]: RegExpExecArray, value: string | undefined): TraceRow {
  return { level: 'INFO', event, status: 'running', node_id: path, name, value };
}
