import { quote } from './closest.ts';
import { type Path, refuse } from './refuse.ts';
import type { Lookup, Template } from './workflow.ts';

/** Splits a value into its text and its `{{ }}` lookups. `{{ "{{" }}` is the way to write the braces themselves. */
export function parseTemplate(text: string, path?: Path): Template {
  if (text.includes('\0')) refuse(path, 'this holds a NUL character, which no command can be given', 'Remove it.');
  const parts: (string | Lookup)[] = [];
  let literal = '';
  let from = 0;
  for (let open = text.indexOf('{{'); open >= 0; open = text.indexOf('{{', from)) {
    const close = text.indexOf('}}', open + 2);
    if (close < 0) refuse(path, `${quote(text)} opens a lookup and never closes it`, `End it with }}. ${BRACES}`);
    const inside = text.slice(open + 2, close).trim();
    literal += text.slice(from, open);
    from = close + 2;
    if (inside === '"{{"' || inside === "'{{'") {
      literal += '{{';
      continue;
    }
    if (literal) parts.push(literal);
    parts.push(parseLookup(inside, path));
    literal = '';
  }
  literal += text.slice(from);
  if (parts.length === 0) return literal;
  return literal ? [...parts, literal] : parts;
}

/** Fills in the lookups. What `lookUp` returns is never read for lookups again. */
export function render(template: Template, lookUp: (lookup: Lookup) => string): string {
  if (typeof template === 'string') return template;
  let text = '';
  for (const part of template) text += typeof part === 'string' ? part : lookUp(part);
  return text;
}

export function lookupsOf(template: Template | undefined): Lookup[] {
  return typeof template === 'object' ? template.filter((part) => typeof part !== 'string') : [];
}

/** The lookup that a value starts with, which decides what a relative path is relative to. */
export function leadingLookup(template: Template): Lookup | undefined {
  return typeof template === 'object' && typeof template[0] === 'object' ? template[0] : undefined;
}

/** A lookup as it is written. */
export function describeLookup(lookup: Lookup): string {
  switch (lookup.from) {
    case 'params':
    case 'event':
      return `{{ ${lookup.from}.${lookup.name} }}`;
    case 'row':
      return `{{ row.${lookup.column} }}`;
    case 'key':
      return '{{ key }}';
    case 'run':
      return '{{ run.id }}';
    case 'tasks':
      return `{{ tasks.${lookup.task}.outputs.${lookup.output} }}`;
  }
}

const BRACES = 'For the braces themselves, write {{ "{{" }}.';

function parseLookup(text: string, path: Path | undefined): Lookup {
  if (text === 'key') return { from: 'key' };
  if (text === 'run.id') return { from: 'run' };
  const [, from, name = ''] = /^(params|row|event|tasks)\.([^{}|\n]+)$/.exec(text) ?? [];
  if (from === 'row') return { from, column: name };
  if ((from === 'params' || from === 'event') && /^[\w.-]+$/.test(name)) return { from, name };
  const [, task, output] = /^([\w.-]+\*?)\.outputs\.(\w+)$/.exec(name) ?? [];
  if (from === 'tasks' && task && output) return { from, task, output };
  return refuse(
    path,
    `${quote(`{{ ${text} }}`)} is not a lookup`,
    `Use params.NAME, row.COLUMN, key, run.id or tasks.TASK.outputs.NAME; there are no expressions. ${BRACES}`,
  );
}
