import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Refusal } from '../../shared/refusal.ts';
import { parseNeed } from '../../shared/workflow/need.ts';
import { readSheet } from '../../shared/workflow/sheet.ts';
import { parseYaml } from '../../shared/workflow/yaml.ts';
import { graphOf } from './support.ts';

const settings = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 400) };

const exampleOf = (name: string) => readFileSync(`examples/${name}/${name}.yaml`, 'utf8');
const EXAMPLES = ['germline', 'forecast', 'wordcount'].map(exampleOf);
const SHEET = readFileSync('examples/germline/samples.csv', 'utf8');

const textOf = (...words: string[]) =>
  fc.array(fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...words) }, fc.string({ unit: 'binary', maxLength: 2 })));

/** The result, or nothing after a refusal with a cause and a remedy. Any other error fails the test. */
function resultOf<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    expect(error.problems.length).toBeGreaterThan(0);
    for (const { cause, remedy } of error.problems) expect(cause && remedy).toBeTruthy();
    expect(error.message).not.toMatch(/[^\P{Cc}\n\t]/u);
    return undefined;
  }
}

function expandsOrRefuses(yaml: string): void {
  const graph = resultOf(() => graphOf(yaml, { sheets: { lanes: SHEET } }));
  const seen = new Set<unknown>();
  for (const node of graph?.nodes ?? []) {
    expect(node.needs.every((need) => need.kind !== 'nodes' || need.nodes.every((other) => seen.has(other)))).toBe(
      true,
    );
    graph?.valuesOf(node, () => true);
    seen.add(node);
  }
}

test('a damaged workflow file expands, or is refused clearly', () => {
  const junk = textOf(...'{{ }} { } [ ] : , " \' # &a *a <<: ! - | key row. tasks. .* 0'.split(' '), '\n', '  ');
  fc.assert(
    fc.property(fc.constantFrom(...EXAMPLES), fc.nat(), fc.nat(12), junk, (yaml, place, cut, words) => {
      const start = place % yaml.length;
      expandsOrRefuses(yaml.slice(0, start) + words.slice(0, 3).join('') + yaml.slice(start + cut));
    }),
    settings,
  );
});

test('a workflow with any value in any field expands, or is refused clearly', () => {
  const slotsOf = (value: unknown): [Record<string, unknown>, string][] =>
    typeof value === 'object' && value
      ? Object.entries(value).flatMap(([key, inner]) => [[value, key] as never, ...slotsOf(inner)])
      : [];
  const known = EXAMPLES.flatMap((yaml) => slotsOf(parseYaml(yaml, 'example')));
  const name = fc.constantFrom(
    ...known.map(([, key]) => key),
    ...'when cwd any at file task optional path on'.split(' '),
  );
  const borrowed = fc.constantFrom(...known.map(([owner, key]) => owner[key]));
  const value = fc.oneof(borrowed, name, fc.dictionary(name, borrowed, { maxKeys: 2 }), fc.jsonValue({ maxDepth: 2 }));
  fc.assert(
    fc.property(
      fc.constantFrom(...EXAMPLES),
      fc.nat(),
      fc.option(name, { freq: 2 }),
      value,
      (yaml, place, key, put) => {
        const document = parseYaml(yaml, 'example');
        const slots = slotsOf(document);
        const [owner, original] = slots[place % slots.length] ?? [{}, ''];
        Reflect.set(owner, key ?? original, put);
        expandsOrRefuses(JSON.stringify(document));
      },
    ),
    settings,
  );
});

test('any text is a need on a well-formed name, or is refused clearly', () => {
  fc.assert(
    fc.property(textOf('a', '.', '*', '[', ']', ':', '>=', ' ', '1', '{{ key }}', '{{'), (words) => {
      expect(resultOf(() => parseNeed(words.join('')))?.task ?? 'refused').toMatch(/^[\w.-]+\*?$/);
    }),
    settings,
  );
});

test('any bytes are a rectangular sheet, or are refused clearly', () => {
  const text = textOf('a', 'b c', ',', ';', '\t', '"', '\n', '\r\n', ' ', '# ', '[Data]', '\uFEFF');
  fc.assert(
    fc.property(
      fc.oneof(
        fc.uint8Array(),
        text.map((words) => Buffer.from(words.join(''))),
      ),
      (bytes) => {
        const sheet = resultOf(() => readSheet('s.csv', bytes));
        for (const row of sheet?.rows ?? []) expect(row).toHaveLength(sheet?.columns.length ?? 0);
      },
    ),
    settings,
  );
});

test('quoted cells come back byte for byte, whatever the separator', () => {
  const cell = textOf('a', ',', ';', '\t', '"', '\n', '\r\n', ' ', '$(x)').map((words) =>
    words.join('').replaceAll('\0', ''),
  );
  const rows = fc.array(fc.tuple(cell, cell), { minLength: 1 });
  fc.assert(
    fc.property(rows, fc.constantFrom(',', ';', '\t'), (pairs, separator) => {
      const table = pairs.map((pair, index) => [`S${index}`, ...pair]);
      const written = (text: string) =>
        /^[\w$()][^\r\n"]*\w$/.test(text) && !text.includes(separator) ? text : `"${text.replaceAll('"', '""')}"`;
      const lines = [['id', 'one', 'two'], ...table].map((cells) => cells.map(written).join(separator));
      expect(readSheet('s.csv', Buffer.from(lines.join('\n'))).rows).toEqual(table);
    }),
    settings,
  );
});
