import { type Path, refuse } from '../refuse.ts';
import type { Scalar, TableDocument, TaskDocument } from '../schema.ts';
import { parseTemplate } from '../template.ts';
import type { InlineTable, TableSource, Task } from '../workflow.ts';
import { oneOf, readEach, readName } from './scalars.ts';

type Inline = Scalar[] | { range?: Scalar[]; step?: Scalar };

export function compileTable(table: TableDocument, path: Path, name: string, tables: object): TableSource {
  readName(name, path);
  if (Array.isArray(table)) return compileInline(table, path, name);
  if (oneOf(table, ['from', 'range'], path) === 'range') {
    oneOf(table, ['range', 'key'], path);
    return compileInline(table, path, name);
  }
  oneOf(table, ['from', 'step'], path);
  const from = String(table.from);
  const key = readEach(table.key ?? [], path, String);
  if (new Set(key).size < key.length) refuse([...path, 'key'], 'the key names a column twice', 'Name each once.');
  if (from === name || !Object.hasOwn(tables, from)) {
    return { kind: 'sheet', path: parseTemplate(from, [...path, 'from']), ...(key.length > 0 && { key }) };
  }
  if (key.length === 0) refuse(path, `table ${name} has no key`, `Say which columns of ${from} make a row distinct.`);
  return { kind: 'distinct', table: from, key };
}

/** The column of a table that is written in place is `item`, or `item1`, `item2` and so on in a product. */
export function compileEach(each: NonNullable<TaskDocument['each']>, path: Path): NonNullable<Task['each']> {
  const factorOf = (factor: Scalar | Inline, place: Path, column: string) =>
    typeof factor === 'object' ? compileInline(factor, place, column) : readName(factor, place);
  if (typeof each !== 'object' || Array.isArray(each) || oneOf(each, ['range', 'product'], path) === 'range') {
    return [factorOf(each, path, 'item')];
  }
  oneOf(each, ['product', 'step'], path);
  if (!each.product?.length) refuse(path, 'the product has no tables', 'Write { product: [a, b] }.');
  return each.product.map((factor, index) => factorOf(factor, [...path, 'product', index], `item${index + 1}`));
}

function compileInline(table: Inline, path: Path, column: string): InlineTable {
  const parse = (value: Scalar, place: Path) => parseTemplate(String(value), place);
  if (Array.isArray(table)) return { kind: 'list', column, values: readEach(table, path, parse) };
  const [first, last, extra] = readEach(table.range ?? [], [...path, 'range'], parse);
  if (first === undefined || last === undefined || extra !== undefined) {
    refuse(
      [...path, 'range'],
      'a range takes two numbers',
      'Write { range: [1, 10] }, with `step: 2` beside it if need be.',
    );
  }
  return { kind: 'range', column, first, last, step: parse(table.step ?? 1, [...path, 'step']) };
}
