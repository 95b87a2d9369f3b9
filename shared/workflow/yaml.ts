import { CORE_SCHEMA, FAILSAFE_SCHEMA, loadAll, mergeTag, nullJsonTag, type Schema, YAMLException } from 'js-yaml';
import { Refusal } from '../refusal.ts';
import { isMapping } from './compile/shape.ts';
import * as limits from './limits.ts';
import { type Path, refuse } from './refuse.ts';

/** Parses YAML, or JSON, with every scalar as the text that was typed. */
export function parseYaml(text: string, file: string): unknown {
  // JSON puts all its text in quotes, so a bare null there is no text.
  const isJson = /^\s*\{\s*"/.test(text);
  const document = parse(text, file, isJson ? FAILSAFE_SCHEMA.withTags(nullJsonTag) : FAILSAFE_SCHEMA);
  checkExtent(document);
  const triggers = triggersOf(document);
  if (triggers.some((trigger) => trigger.event)) {
    // EventBridge tells 5 from "5", so its patterns alone keep YAML's types.
    const typed = triggersOf(parse(text, file, CORE_SCHEMA));
    for (const [index, trigger] of triggers.entries()) trigger.event &&= typed[index]?.event;
  }
  return document;
}

function triggersOf(document: unknown): Record<string, unknown>[] {
  return isMapping(document) ? [document.on].flat().filter(isMapping) : [];
}

function parse(text: string, file: string, schema: Schema): unknown {
  try {
    const documents = loadAll(text, {
      schema: schema.withTags(mergeTag),
      maxDepth: limits.MAX_NESTING,
      maxAliases: limits.MAX_ALIASES,
      maxTotalMergeKeys: limits.MAX_DOCUMENT_VALUES,
    }).filter((document) => document !== '' && document !== null);
    if (documents.length > 1) refuse([], 'the file holds several YAML documents', 'Remove the --- between them.');
    return documents[0] ?? '';
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const { reason } = error;
    const mark = /complex keys/.test(reason) ? findBareLookup(text) : error.mark;
    const place = mark ? `${file}:${mark.line + 1}:${mark.column + 1}` : file;
    const line = mark ? (text.split(/\r\n?|\n/, mark.line + 1)[mark.line] ?? '') : '';
    throw new Refusal({ place, ...explain(reason, line) });
  }
}

const BARE_LOOKUP = /^[^"'#\n]*?[:,[-] *(?=\{\{)/;

/** YAML reads a lookup with no quotes as a mapping whose key is a mapping, and the parser does not say where. */
function findBareLookup(text: string): { line: number; column: number } | undefined {
  const starts = text.split('\n').map((line) => BARE_LOOKUP.exec(line.slice(0, MAX_LINE_EXAMINED))?.[0]);
  const line = starts.findIndex(Boolean);
  return line < 0 ? undefined : { line, column: starts[line]?.length ?? 0 };
}

const MAX_LINE_EXAMINED = 500;

function explain(reason: string, line: string): { cause: string; remedy: string } {
  const cause = `this is not valid YAML: ${reason.replace(/\p{Cc}/gu, ' ')}`;
  if (/duplicate/.test(reason)) return { cause: 'this key is a duplicate', remedy: 'Rename or remove one of the two.' };
  if (/maxDepth/.test(reason)) return TOO_DEEP;
  if (/maxAliases|maxTotalMergeKeys/.test(reason)) return TOO_LARGE;
  if (/non-printable|null byte/.test(reason)) return { cause, remedy: 'Save the file as UTF-8 text.' };
  if (line.includes('\u00a0')) return { cause, remedy: 'Replace the no-break space on this line with a plain one.' };
  if (line.startsWith('```')) return { cause, remedy: 'Remove the ``` lines around the text.' };
  if (/^ *\t/.test(line)) return { cause, remedy: 'Indent with spaces, not tabs.' };
  if (BARE_LOOKUP.test(line.slice(0, MAX_LINE_EXAMINED))) {
    return { cause, remedy: 'Put a value with a lookup in quotes, as "{{ params.sheet }}".' };
  }
  return { cause, remedy: 'Check the indentation, and put text that holds ": ", " #", brackets or braces in quotes.' };
}

const TOO_DEEP = { cause: `this is nested more than ${limits.MAX_NESTING} deep`, remedy: 'Flatten it.' };
const TOO_LARGE = {
  cause:
    `the file is past the limit of ${limits.MAX_ALIASES} aliases, or of ${limits.MAX_DOCUMENT_VALUES} values or ` +
    `${limits.MAX_DOCUMENT_CHARACTERS / 2 ** 20} MiB with its aliases written out`,
  remedy: 'Use `defaults` and `each` for what repeats.',
};

/** Aliases cost the parser nothing, but a few lines of them can stand for more than memory holds, or for a loop. */
function checkExtent(document: unknown): void {
  let values = 0;
  let characters = 0;
  const path: Path = [];
  const visit = (value: unknown) => {
    if (typeof value === 'string') characters += value.length;
    if (++values > limits.MAX_DOCUMENT_VALUES || characters > limits.MAX_DOCUMENT_CHARACTERS) {
      throw new Refusal({ ...TOO_LARGE, path });
    }
    if (typeof value !== 'object' || value === null) return;
    if (path.length >= limits.MAX_NESTING) throw new Refusal({ ...TOO_DEEP, path });
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      path.push(key);
      if (typeof key === 'string') characters += key.length;
      // Anywhere but among the tasks, it would be dropped without a word.
      if (key === '__proto__' && (path.length !== 2 || path[0] !== 'tasks'))
        refuse(path, '__proto__ cannot be a name', 'Rename it.');
      visit((value as Record<string, unknown>)[key]);
      path.pop();
    }
  };
  visit(document);
}
